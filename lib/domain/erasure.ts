import { countOf } from "@/lib/log/ranges";
import type { ErasureStep } from "./events/staff";
import { listed, plural } from "./words";

export type ErasureCounts = Record<
  "conversations" | "traces" | "actions" | "mentions" | "details" | "evidence",
  number
>;

/** What the steps of one erasure come to. A conversation may take several. */
export function countsOf(steps: readonly ErasureStep[]): ErasureCounts {
  const distinct = (kind: "conversations" | "traces" | "actions"): number =>
    new Set(steps.flatMap((step) => step[kind])).size;
  return {
    conversations: distinct("conversations"),
    traces: distinct("traces"),
    actions: distinct("actions"),
    mentions: countOf(steps.flatMap(({ mentions }) => mentions)),
    details: countOf(steps.flatMap(({ removed }) => removed.detail)),
    evidence: countOf(steps.flatMap(({ removed }) => removed.evidence)),
  };
}

/** The events that may concern the customer, and that an erasure leaves because they may be someone else's. */
export interface Staying {
  events: number;
  places: { kind: "conversation" | "trace" | "event"; id: string; events: number; customers: string[] }[];
  /** How many places are not listed. */
  more_places: number;
}

export const leftInWords = (events: number): string | null =>
  events > 0 ? `${plural(events, "event")} that may concern them, but may be someone else's` : null;

/** "2 events, with cus_7". */
export const stayingInWords = ({ events, customers }: Staying["places"][number]): string =>
  `${plural(events, "event")}, ${customers.length > 0 ? `with ${listed(customers)}` : "where no customer is named"}`;

/** "2 conversations, 3 traces and 4 actions". */
export function erasureInWords({ conversations, traces, actions, mentions }: ErasureCounts): string {
  const whole = [
    conversations > 0 && plural(conversations, "conversation"),
    traces > 0 && plural(traces, "trace"),
    actions > 0 && plural(actions, "action"),
  ].filter((part) => part !== false);
  const single = mentions > 0 ? [`${plural(mentions, "mention")}${whole.length > 0 ? " elsewhere" : ""}`] : [];
  return listed([...whole, ...single]) || "nothing";
}

export const WHAT_STAYS =
  "States, amounts, times, tools, providers' references and findings stay, under ids that can no longer be read, and the log still verifies.";

interface Consequences {
  matched: string;
  customers: string[];
  other_customers: { count: number; ids: string[] };
  open_findings: number;
  waiting_requests: number;
  unfinished_actions: number;
  held_traces: string[];
  earlier_erasures: { erasure_id: string; at: string }[];
}

/** What someone should know before they erase, in the same words on the page and in the terminal. */
export function previewWarnings(preview: Consequences): string[] {
  const { matched, customers, other_customers: others, open_findings, unfinished_actions, held_traces } = preview;
  const named = `${others.ids.join(", ")}${others.count > others.ids.length ? " and more" : ""}`;
  const warnings = [
    matched === "text" && "No customer or conversation has this id. It was found only in text.",
    matched === "address" &&
      customers.length > 0 &&
      `This address appears only with ${listed(customers)}, so all of that customer goes. Check that it is theirs.`,
    matched === "conversation" &&
      others.count > 0 &&
      `This conversation concerns ${named}. Their other conversations stay.`,
    matched !== "conversation" &&
      others.count > 0 &&
      `Records of ${plural(others.count, customers.length > 0 ? "other customer" : "customer")} lose text too: ${named}.`,
    open_findings > 0 && `${plural(open_findings, "open finding")} will have to be settled without the detail.`,
    preview.waiting_requests > 0 &&
      `${plural(preview.waiting_requests, "request")} at the gate will be denied, since no approver could read what was asked.`,
    unfinished_actions > 0 &&
      `${plural(unfinished_actions, "action")} at the gate will have to be finished without the detail.`,
    held_traces.length > 0 && `On hold: ${held_traces.join(", ")}.`,
    ...preview.earlier_erasures.map(
      ({ erasure_id, at }) => `It was erased before, on ${at.slice(0, 10)} (${erasure_id}).`,
    ),
  ];
  return warnings.filter((warning) => warning !== false);
}
