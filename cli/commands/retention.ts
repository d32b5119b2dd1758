import { type Retention, retentionInWords } from "@/lib/domain/retention";
import { plural } from "@/lib/domain/words";
import { applyRetention } from "@/lib/server/features/privacy/expiry";
import { listHolds, placeHold, releaseHold } from "@/lib/server/features/privacy/holds";
import { retentionOf } from "@/lib/server/features/privacy/retention";
import { setRetention } from "@/lib/server/features/two-person/kinds/retention";
import type { Caller } from "@/lib/server/platform/caller";
import { columns, defineCommand, type Outcome, UsageError } from "../command";

const reason = { value: "TEXT", required: true, help: "why, for the auditors' page" } as const;

async function present(caller: Caller): Promise<Outcome> {
  const [periods, holds] = await Promise.all([retentionOf(caller), listHolds(caller)]);
  const held = holds.map(({ trace_id, placed_at, reason }) => [
    "On hold:",
    trace_id,
    `since ${placed_at.slice(0, 10)}`,
    reason ?? "",
  ]);
  return {
    json: { ...periods, holds },
    text: `This workspace keeps ${retentionInWords(periods)}.\n${columns(held)}`.trim(),
  };
}

function days(text: string | undefined, otherwise: number | null): number | null {
  if (text === undefined) return otherwise;
  if (text === "unlimited") return null;
  if (!/^\d+$/.test(text)) throw new UsageError("A period is a number of days, or `unlimited`.");
  return Number(text);
}

export const commands = [
  defineCommand({
    name: "retention",
    summary: "Show the periods and the holds",
    run: async ({ caller }) => present(await caller()),
  }),
  defineCommand({
    name: "retention set",
    summary: "Set how long evidence and detail are kept",
    options: {
      "evidence-days": { value: "DAYS", help: "days to keep evidence, or unlimited" },
      "detail-days": { value: "DAYS", help: "days to keep detail, or unlimited" },
      reason,
    },
    async run({ options, caller }) {
      const [evidence, detail] = [options["evidence-days"], options["detail-days"]];
      if (evidence === undefined && detail === undefined)
        throw new UsageError("Give --evidence-days, --detail-days or both.");
      const now = await retentionOf(await caller());
      const to: Retention = {
        evidence_days: days(evidence, now.evidence_days),
        detail_days: days(detail, now.detail_days),
      };
      await setRetention(await caller(), to, options.reason);
      return present(await caller());
    },
  }),
  defineCommand({
    name: "retention apply",
    summary: "Delete now what has outlived its period, as a running server does by itself",
    async run({ caller, progress }) {
      const words = ({ evidence, detail }: { evidence: number; detail: number }): string =>
        `Deleted the evidence of ${plural(evidence, "event")} and the detail of ${plural(detail, "event")}.`;
      const expired = await applyRetention(await caller(), undefined, (soFar) => progress(words(soFar)));
      const held =
        expired.held > 0
          ? ` ${plural(expired.held, "record")} past the period stayed, for holds and open findings.`
          : "";
      return { json: expired, text: words(expired) + held };
    },
  }),
  defineCommand({
    name: "retention hold",
    args: "TRACE",
    summary: "Keep a trace from retention and erasure",
    options: { reason },
    async run({ args: [trace = ""], options, caller }) {
      await placeHold(await caller(), trace, options.reason);
      return present(await caller());
    },
  }),
  defineCommand({
    name: "retention release",
    args: "TRACE",
    summary: "End the hold on a trace",
    options: { reason },
    async run({ args: [trace = ""], options, caller }) {
      await releaseHold(await caller(), trace, options.reason);
      return present(await caller());
    },
  }),
];
