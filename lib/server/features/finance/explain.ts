import { eq } from "drizzle-orm";
import { statementRuns } from "@/db/schema/finance";
import { type LoosePart, looseEndsOf } from "@/lib/domain/matching/loose-ends";
import { plural } from "@/lib/domain/words";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { moved, refuseIfMoved } from "@/lib/server/platform/versions";
import { required } from "./notes";
import { getStandingRun } from "./runs";
import { alone } from "./turns";

/** Says why some of a run's lines may stay as they are. It holds until their number or their sum changes. */
export async function explainLines(
  caller: Caller,
  runId: string,
  part: LoosePart,
  { reason, basedOn }: { reason: string; basedOn?: string },
): Promise<void> {
  authorize(caller, "finance:work");
  await alone(caller, "reconcile", async () => {
    const run = await getStandingRun(caller, runId);
    const end = looseEndsOf(run).find((one) => one.part === part);
    if (!end) throw moved({ what: "The run no longer has such lines." });
    if (end.explainedSeq !== undefined) throw moved({ what: "Someone has explained these lines meanwhile." });
    await refuseIfMoved(basedOn, end.held, () => ({
      what: `The lines have changed, and are now ${plural(end.rows, "line")}.`,
    }));
    const data = { run: run.id, part, rows: end.rows };
    await change(caller, async (book) => {
      const { seq } = book.append(staffEvent(caller, "statement.explained", { data }, { reason: required(reason) }));
      const explained = { ...run.explained, [part]: { seq, held: end.held } };
      await book.store.update(statementRuns).set({ explained }).where(eq(statementRuns.id, run.id));
    });
  });
}
