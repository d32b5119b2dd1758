import type { OutboundField, Topic } from "@/lib/domain/notifications/destination";

export const TOPIC_NAMES: Record<Topic, string> = {
  approvals: "Approval requests",
  decisions: "Decisions",
  findings: "New findings",
  erasures: "Every erasure",
  log: "The whole log, for a SIEM",
};

export const FIELD_NAMES: Record<OutboundField, string> = {
  envelope: "Envelope (tool, amount, times)",
  ids: "Ids",
  consequence: "Consequence",
  target: "Target",
  reason: "Reasons",
  text: "Messages",
  input: "Input",
  output: "Output",
};
