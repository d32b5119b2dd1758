import { sql } from "drizzle-orm";
import { actions } from "@/db/schema/read";
import { compiledByShape, oneOf, type Shape } from "@/db/shapes";
import { storeOf } from "@/db/store";
import type { QuestionId, RetryGroup } from "@/lib/domain/questions";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { instantsOf } from "@/lib/server/platform/conditions";
import { keysOf } from "@/lib/server/platform/keys";
import { newestFirst, type Paging, type Place, placeOf, timeCursor, toPage } from "@/lib/server/platform/paging";
import type { Page } from "@/sdk/src/contract";
import { SUBJECT, type Subject, subjectsByKey, toSubject } from "../findings/subject";
import { answering, type QuestionFilter, RETRY_COLUMNS, relatedKeyOf, type SourceValues, timeOf } from "./source";

export interface AnswerRow extends Subject {
  /** The denied action that it followed. */
  related: Subject | null;
}

/** The same name as `toolName` gives. */
const toolName = sql`concat_ws('.', nullif(${actions.tool}, ''), nullif(${actions.operation}, ''))`;

const readPage = compiledByShape(
  (given: Shape<SourceValues & Place & { focus?: string }>, { id, by }: { id: QuestionId; by: RetryGroup }) => {
    const { isPast, order } = newestFirst(timeOf(id), actions.key, given);
    const inFocus = oneOf(id === "retries" ? RETRY_COLUMNS[by].key : toolName, given.focus);
    return answering(id, { ...SUBJECT, at: timeOf(id), relatedKey: relatedKeyOf(id) }, given, inFocus, isPast)
      .orderBy(...order)
      .limit(given.rows);
  },
);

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
  const values = { ...instantsOf(filter), release, focus, ...placeOf(paging, "key") };
  const rows = await readPage(storeOf(workspace), values, { id, by });
  const page = toPage(rows, paging, ({ at, actionKey }) => timeCursor(at, actionKey));
  const relatedKeys = page.items.flatMap((row) => row.relatedKey ?? []);
  const related = await subjectsByKey(workspace.id, relatedKeys);
  return {
    ...page,
    items: page.items.map((row) => ({ ...toSubject(row), related: related.get(row.relatedKey) ?? null })),
  };
}
