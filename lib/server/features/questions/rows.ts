import { and, eq, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { findings } from "@/db/schema/findings";
import { actions } from "@/db/schema/read";
import { compiledByShape, oneOf, type Shape } from "@/db/shapes";
import { plannedAfresh } from "@/db/store";
import { QUESTIONS, type QuestionId, type RetryGroup } from "@/lib/domain/questions";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { instantsOf } from "@/lib/server/platform/conditions";
import { keysOf } from "@/lib/server/platform/keys";
import { newestFirst, type Paging, type Place, placeOf, timeCursor, toPage } from "@/lib/server/platform/paging";
import type { Page } from "@/sdk/src/contract";
import { SUBJECT, type Subject, subjectsByKey, toSubject } from "../findings/subject";
import { extentOf, type FacetValues, facetsMet, traitValues } from "../reads/action-facets";
import { type QuestionFilter, RETRY_COLUMNS, rowsIn, type SourceValues } from "./source";

export interface AnswerRow extends Subject {
  /** The denied action that it followed. */
  related: Subject | null;
}

/** The same name as `toolName` gives. */
const toolName = sql`concat_ws('.', nullif(${actions.tool}, ''), nullif(${actions.operation}, ''))`;

const deniedBefore = query
  .select({ key: findings.relatedKey })
  .from(findings)
  .where(and(eq(findings.actionKey, actions.key), eq(findings.kind, "denial_bypassed")));

type PageValues = SourceValues & FacetValues & Place & { focus?: string };

const readPage = compiledByShape((given: Shape<PageValues>, { id, by }: { id: QuestionId; by: RetryGroup }) => {
  const { isPast, order } = newestFirst(actions.at, actions.key, given);
  const inFocus = oneOf(id === "retries" ? RETRY_COLUMNS[by].key : toolName, given.focus);
  const relatedKey = (id === "after-denial" ? sql`${deniedBefore}` : sql`null`).mapWith(findings.relatedKey);
  return query
    .select({ ...SUBJECT, at: actions.at, relatedKey })
    .from(actions)
    .where(and(facetsMet(actions, given), rowsIn(given), inFocus, isPast))
    .orderBy(...order)
    .limit(given.rows);
});

/** The actions behind an answer, newest first. */
export async function questionRows(
  caller: Caller,
  id: QuestionId,
  filter: QuestionFilter = {},
  paging: Paging = {},
): Promise<Page<AnswerRow>> {
  authorize(caller, "log:read");
  const { workspace } = caller;
  const { by = "customer", release } = filter;
  const isKeyed = id === "retries" && by !== "agent";
  const focus = filter.focus && isKeyed ? keysOf(workspace).id(filter.focus) : filter.focus;
  const traits = traitValues({ is: QUESTIONS[id].trait });
  const values = { ...instantsOf(filter), ...traits, release, focus, ...placeOf(paging, "key") };
  const { traitSets } = await extentOf(workspace, traits);
  const rows = traitSets ? await readPage(plannedAfresh(workspace), { ...values, traitSets }, { id, by }) : [];
  const page = toPage(rows, paging, ({ at, actionKey }) => timeCursor(at, actionKey));
  const relatedKeys = page.items.flatMap((row) => row.relatedKey ?? []);
  const related = await subjectsByKey(workspace.id, relatedKeys);
  return {
    ...page,
    items: page.items.map((row) => ({ ...toSubject(row), related: related.get(row.relatedKey) ?? null })),
  };
}
