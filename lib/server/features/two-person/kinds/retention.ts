import { z } from "zod";
import { problemWith, type Retention, retentionInWords, shortens } from "@/lib/domain/retention";
import { change } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { invalid, staleRequest } from "@/lib/server/platform/errors";
import { refuseIfMoved, versionOf } from "@/lib/server/platform/versions";
import { applyPeriods, retentionOf } from "../../privacy/retention";
import { checkedReason } from "../../proof/reason";
import { staffEnvelopes } from "../../proof/staff-events";
import type { Kind } from "../kind";
import { fileRequest } from "../requests";

const Periods = z.object({ evidence_days: z.number().nullable(), detail_days: z.number().nullable() });
const Params = z.object({ from: Periods, to: Periods });

export const versionOfPeriods = ({ evidence_days, detail_days }: Retention): string =>
  versionOf([evidence_days, detail_days]);

export const shorterRetention: Kind<z.output<typeof Params>> = {
  name: "retention",
  params: Params,
  command: "deedbook retention set",
  verb: "Shorten retention",
  effect: "What is older than the new period will be deleted within minutes, unless it is held.",

  describe: (_caller, { from }) => ({ facts: [{ label: "Now", text: `Keeping ${retentionInWords(from)}` }] }),

  carryOut(confirmer, { params, reason }, commit) {
    return commit(async (book) => {
      if (versionOfPeriods(params.from) !== versionOfPeriods(await retentionOf(confirmer, book.store))) {
        throw staleRequest("The periods have changed since this was asked.");
      }
      await applyPeriods(book, confirmer, params.to, reason);
    });
  },
};

/** A longer period holds at once. A shorter one, asked for by a person, waits for a second admin. */
export async function setRetention(
  caller: Caller,
  to: Retention,
  reason: string,
  basedOn?: string,
): Promise<"unchanged" | "changed" | "requested"> {
  authorize(caller, "privacy:manage");
  const problem = problemWith(to);
  if (problem) throw invalid(problem);
  const why = checkedReason(reason);
  return await change(caller, async (book) => {
    const from = await retentionOf(caller, book.store);
    await refuseIfMoved(basedOn, versionOfPeriods(from), async () => {
      const last = (await staffEnvelopes(caller.workspace, ["retention.changed"], book.store)).at(-1);
      return { what: `Retention now keeps ${retentionInWords(from)}.`, by: last?.by, at: last?.recorded_at };
    });
    if (versionOfPeriods(from) === versionOfPeriods(to)) return "unchanged";
    if (shortens(from, to) && caller.kind !== "operator") {
      const summary = `Keep ${retentionInWords(to)}`;
      await fileRequest(book, caller, shorterRetention, { summary, params: { from, to }, reason: why });
      return "requested";
    }
    await applyPeriods(book, caller, to, why);
    return "changed";
  });
}
