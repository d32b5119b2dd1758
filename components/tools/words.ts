import type { ToolRule } from "@/lib/domain/catalogue";
import type { EntryName } from "@/lib/domain/catalogue-edits";
import type { ReviewMode } from "@/lib/domain/envelope";
import { type Query, withQuery } from "@/lib/links";

/** Each mode, by what it does with a call that no rule matches. */
export const MODES: Record<ReviewMode, { label: string; does: string }> = {
  sample: { label: "Sample", does: "Allow it, and put a share of traces in the review queue." },
  alert: { label: "Alert", does: "Allow it, and raise a finding when an hour is far above the past week." },
  pre_approval: { label: "Pre-approval", does: "Ask a person before it runs." },
  policy: { label: "Policy", does: "Deny it. Only a rule can let a call through." },
};

export const TREATMENTS: Record<ToolRule["then"], string> = {
  allow: "Allow",
  alert: "Allow and alert",
  require_approval: "Ask a person",
  deny: "Deny",
};

export const entryHref = ({ tool, operation }: EntryName, query?: Query): string =>
  withQuery("/tools/entry", { tool, operation, ...query });

export const limitHref = (id?: string, query?: Query): string => withQuery("/tools/limit", { id, ...query });
