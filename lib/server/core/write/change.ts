import type { Author, Detail, Draft, FieldsOf, LogEvent, LogEventType } from "@/lib/domain/envelope";
import type { Caller } from "@/lib/server/platform/caller";
import { pretendedTime } from "@/lib/server/platform/clock";
import { keysOf } from "@/lib/server/platform/keys";
import { inTurn } from "@/lib/server/platform/turns";
import type { Json, JsonObject } from "@/sdk/src/contract";
import { type Found, redact } from "@/sdk/src/redact/index";
import type { Book } from "./book";
import { asOutage } from "./failures";
import { finishRevisits } from "./revisit";
import { transact } from "./transaction";

export type { Book };

/**
 * A person's or an operator's change: one transaction under the workspace's lock, for its events and its own
 * tables alike. `work` must make no network call, and must `book.load` an action before appending to it.
 */
export async function change<T>({ workspace }: Caller, work: (book: Book) => T | Promise<T>): Promise<T> {
  const time = pretendedTime();
  try {
    // In turn, so that changes which wait for one workspace's lock do not hold the connections that others need.
    const result = await inTurn([`change ${workspace.logId}`], () =>
      transact(workspace, { slow: true }, (book) => {
        book.setClock(time);
        return work(book);
      }),
    );
    await finishRevisits(workspace);
    return result;
  } catch (error) {
    throw asOutage(error) ?? error;
  }
}

/** Who did it, as an envelope says so. */
export function authorOf(caller: Caller): Author {
  if (caller.kind === "key") return { source: "gate", key_id: caller.id };
  return { source: "person", by: caller.id };
}

/** An event for what the caller did. What they typed goes in `detail`, and is redacted like any other text. */
export function staffEvent<Type extends LogEventType>(
  caller: Caller,
  type: Type,
  fields: FieldsOf<Type>,
  detail?: Detail,
): Draft<Type> {
  const shown: JsonObject = {};
  const evidence: JsonObject = {};
  const found: Found = { classes: new Set(), emails: new Set() };
  for (const [field, value] of Object.entries(detail ?? {}) as [string, Json | undefined][]) {
    if (value === undefined) continue;
    const redacted = redact(value, field, undefined, found);
    shown[field] = redacted.shown;
    if (redacted.shown !== redacted.whole) evidence[field] = redacted.whole;
  }
  if (found.emails.size > 0) shown.masked_keys = [...found.emails].map(keysOf(caller.workspace).search);
  const event = { event_type: type, ...authorOf(caller), ...fields } as unknown as LogEvent<Type>;
  return { event, detail: shown as Detail, evidence };
}
