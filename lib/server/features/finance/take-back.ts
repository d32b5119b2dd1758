import { and, eq, isNotNull, ne } from "drizzle-orm";
import { statementLines, statementRuns } from "@/db/schema/finance";
import { events } from "@/db/schema/log";
import { byKey, plannedAfresh } from "@/db/store";
import type { Revision } from "@/lib/domain/matching/model";
import { changeOf } from "@/lib/domain/matching/revise";
import { envelopeField } from "@/lib/server/core/log/fields";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { refuseIfMoved } from "@/lib/server/platform/versions";
import { WEBHOOKS } from "./logged-refunds";
import { match, neighboursOf, type Scope, scopeOf } from "./matching";
import { required } from "./notes";
import { matchAgain } from "./reconcile";
import { type Consequence, consequenceOf, recordRevisions } from "./revisions";
import { getStandingRun, linesOf, type Run } from "./runs";
import { alone } from "./turns";

/** How the log would change if only the other runs had been applied. */
async function without(caller: Caller, scope: Scope, run: Run): Promise<Revision[]> {
  const told = await plannedAfresh(caller.workspace)
    .selectDistinct({ key: statementLines.actionKey })
    .from(statementLines)
    .innerJoin(byKey(events), eq(events.actionKey, statementLines.actionKey))
    .where(and(eq(statementLines.runId, run.id), eq(events.source, "provider"), ne(envelopeField("by"), WEBHOOKS)));
  const suspects = told.flatMap(({ key }) => key ?? []);
  return (await match(caller, scope, { rows: [], replaces: run.id, suspects })).revisions;
}

export async function previewTakeBack(caller: Caller, runId: string): Promise<Consequence> {
  authorize(caller, "finance:work");
  const run = await getStandingRun(caller, runId);
  return consequenceOf(caller, await without(caller, await scopeOf(caller, run.account), run));
}

async function rowsOnlyIn(caller: Caller, run: Run, neighbours: readonly Run[]): Promise<string[]> {
  const ids = new Set<string>();
  for await (const lines of linesOf(caller, run.id)) for (const { row } of lines) if (row) ids.add(row.id);
  for (const { id } of neighbours) {
    for await (const lines of linesOf(caller, id)) for (const { row } of lines) if (row) ids.delete(row.id);
  }
  return [...ids];
}

/** Takes back all that a run told the log, and its pairs, except what another run bears out. */
export async function takeBackRun(
  caller: Caller,
  runId: string,
  given: { reason: string; basedOn?: string },
): Promise<void> {
  authorize(caller, "finance:work");
  const reason = required(given.reason);
  const affected = await alone(caller, "reconcile", async (store) => {
    const run = await getStandingRun(caller, runId);
    const scope = await scopeOf(caller, run.account);
    const revisions = await without(caller, scope, run);
    const { version, events } = changeOf(revisions);
    await refuseIfMoved(given.basedOn, version, () => ({
      what: "The log has changed since this was shown, and taking the run back would now do something else.",
    }));
    const neighbours = await neighboursOf(caller, scope, run);
    await scope.pairs.forget(store, await rowsOnlyIn(caller, run, neighbours));
    await recordRevisions(caller, revisions, { reason });
    const draft = staffEvent(caller, "statement.taken_back", { data: { run: run.id, events } }, { reason });
    const { seq } = await change(caller, (book) => book.append(draft));
    await store.update(statementRuns).set({ takenBackSeq: seq }).where(eq(statementRuns.id, run.id));
    await store
      .update(statementLines)
      .set({ actionKey: null })
      .where(and(eq(statementLines.runId, run.id), isNotNull(statementLines.actionKey)));
    return neighbours;
  });
  await matchAgain(caller, affected);
}
