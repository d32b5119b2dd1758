import { z } from "zod";
import { sql } from "@/db/client";
import type { Key, LoggedEvent } from "@/lib/domain/envelope";
import { fieldsOf, type LogEvent } from "@/lib/domain/envelope";
import { originalsOf } from "@/lib/server/core/log/evidence";
import { toLoggedEvent } from "@/lib/server/core/log/read";
import { settingsOf } from "@/lib/server/core/log/settings";
import { authorize, type Caller, type Workspace } from "@/lib/server/platform/caller";
import { notFound } from "@/lib/server/platform/errors";
import { checked } from "@/lib/server/platform/input";
import { keysOf } from "@/lib/server/platform/keys";
import type { Json, JsonObject } from "@/sdk/src/contract";
import { type DataClass, isContact, markedClasses, uncoverContact } from "@/sdk/src/redact/index";
import { logOpening, Reason } from "./reveal";

export const ContactRequest = z
  .object({ conversation_id: z.string().optional(), trace_id: z.string().optional(), reason: Reason })
  .refine((request) => !request.conversation_id !== !request.trace_id, "Give either conversation_id or trace_id.");

export interface Contacts {
  /** Each distinct value once, with the first place that held it, such as `text` or `output.address`. */
  items: { seq: number; path: string; value: Json }[];
  /** Retention has removed some of the originals. */
  incomplete: boolean;
}

const MOST_EVENTS = 1000;

type Subject = Pick<LogEvent, "conversation_key" | "trace_key" | "action_key">;

async function findSubject({ id }: Workspace, key: Key, isConversation: boolean): Promise<Subject> {
  const holds = async (table: string): Promise<boolean> =>
    (await sql()`select from ${sql()(table)} where workspace_id = ${id} and key = ${key}`).length > 0;
  if (isConversation) {
    if (await holds("conversations")) return { conversation_key: key };
    throw notFound("conversation");
  }
  if (await holds("traces")) return { trace_key: key };
  if (await holds("actions")) return { action_key: key };
  throw notFound("trace");
}

async function eventsWithContacts({ id }: Workspace, subject: Subject): Promise<LoggedEvent[]> {
  const { conversation_key: conversation = null, trace_key: trace = null, action_key: action = null } = subject;
  const rows = await sql()<{ envelope: string; body: string | null }[]>`
    with trace_keys as (
      select array(select key from traces where workspace_id = ${id} and conversation_key = ${conversation}) || ${trace}::text as keys
    ), action_keys as (
      select key from actions where workspace_id = ${id} and conversation_key = ${conversation}
      union select key from actions where workspace_id = ${id} and trace_key = ${trace}
      union select ${action}::text
    ), found as (
      select seq, envelope from events where workspace_id = ${id} and action_key = any(array(select key from action_keys))
      union select seq, envelope from events
        where workspace_id = ${id} and action_key is null and trace_key = any((select keys from trace_keys)::text[])
      union select seq, envelope from events
        where workspace_id = ${id} and action_key is null and conversation_key = ${conversation}
    )
    select envelope, (select body from details d where d.workspace_id = ${id} and d.seq = found.seq) as body
    from found where envelope like '%"masked":%' order by seq limit ${MOST_EVENTS}`;
  return rows
    .map(toLoggedEvent)
    .filter(({ envelope }) => fieldsOf(envelope).masked?.some((one) => isContact(one as DataClass)));
}

/** The places where the log shows a contact mark. The catalogue may have changed since, so its other marks must stay. */
function* uncovered(shown: Json | undefined, open: Json | undefined, path: string): Generator<[string, Json]> {
  if (shown === undefined || shown === null || open === undefined) return;
  if (typeof shown === "object") {
    for (const [name, child] of Object.entries(shown))
      yield* uncovered(child, (open as JsonObject | null)?.[name], `${path}.${name}`);
    return;
  }
  const marks = markedClasses(shown);
  const kept = markedClasses(open);
  if (marks.some(isContact) && open !== shown && marks.every((mark) => isContact(mark) || kept.includes(mark))) {
    yield [path, open];
  }
}

/** The e-mail addresses, phone numbers and addresses in a conversation or a trace, and no other masked value. */
export async function revealContact(caller: Caller, request: unknown): Promise<Contacts> {
  authorize(caller, "contact:read");
  const { conversation_id, trace_id = "", reason } = checked(ContactRequest, request);
  const { workspace } = caller;
  const subject = await findSubject(
    workspace,
    keysOf(workspace).id(conversation_id || trace_id),
    Boolean(conversation_id),
  );
  await logOpening(caller, "contact.revealed", subject, reason);

  const events = await eventsWithContacts(workspace, subject);
  const [originals, { catalogue }] = await Promise.all([originalsOf(workspace, events), settingsOf(workspace)]);
  const items = new Map<string, Contacts["items"][number]>();
  for (const { envelope, detail } of events) {
    const { tool, operation } = fieldsOf(envelope);
    const rules = tool ? catalogue.find(tool, operation)?.entry.fields : undefined;
    for (const [field, whole] of Object.entries(originals.get(envelope.seq)?.fields ?? {})) {
      const shown = (detail as JsonObject | null)?.[field];
      for (const [path, value] of uncovered(shown, uncoverContact(whole, field, rules), field)) {
        const text = JSON.stringify(value);
        if (!items.has(text)) items.set(text, { seq: envelope.seq, path, value });
      }
    }
  }
  return { items: [...items.values()], incomplete: [...originals.values()].some(({ gone }) => gone) };
}
