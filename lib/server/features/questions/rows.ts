import type { Fragment } from "postgres";
import { sql } from "@/db/client";
import { valueAt } from "@/lib/domain/collections";
import type { Key } from "@/lib/domain/envelope";
import type { QuestionId } from "@/lib/domain/questions";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { keysOf } from "@/lib/server/platform/keys";
import type { Paging } from "@/lib/server/platform/paging";
import type { Page } from "@/sdk/src/contract";
import { newestFirst, toPage } from "../findings/paging";
import {
  releaseSql,
  type Subject,
  type SubjectRow,
  subjectColumns,
  subjectsByKey,
  toolNameSql,
  toSubject,
} from "../findings/subject";
import { type QuestionFilter, retryColumns, sourceOf } from "./source";

export interface AnswerRow extends Subject {
  /** The denied action that it followed. */
  related: Subject | null;
}

function inFocus(caller: Caller, id: QuestionId, { focus, by = "customer" }: QuestionFilter): Fragment {
  const db = sql();
  if (!focus) return db`true`;
  if (id !== "retries") return db`${toolNameSql()} = ${focus}`;
  return db`${retryColumns(by).key} = ${by === "agent" ? focus : keysOf(caller.workspace).id(focus)}`;
}

/** The actions behind an answer, newest first. */
export async function questionRows(
  caller: Caller,
  id: QuestionId,
  filter: QuestionFilter = {},
  paging: Paging = {},
): Promise<Page<AnswerRow>> {
  authorize(caller, "log:read");
  const db = sql();
  const { rows, time, relatedKey } = sourceOf(caller, id, filter);
  const found = await db<(SubjectRow & { at: Date; key: Key; relatedKey: Key | null })[]>`
    select ${time} as at, a.key, ${relatedKey} as related_key, ${subjectColumns()}
    ${rows} and ${inFocus(caller, id, filter)} ${filter.release ? db`and ${releaseSql()} = ${filter.release}` : db``}
    ${newestFirst(time, db`a.key`, paging)}`;
  const page = toPage(found, paging);
  const relatedKeys = page.items.flatMap((row) => row.relatedKey ?? []);
  const related = await subjectsByKey(caller.workspace.id, relatedKeys);
  const items = page.items.map((row) => ({ ...toSubject(row), related: valueAt(related, row.relatedKey) ?? null }));
  return { ...page, items };
}
