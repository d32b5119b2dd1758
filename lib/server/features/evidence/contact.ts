import { and } from "drizzle-orm";
import { z } from "zod";
import { anyOf } from "@/db/queries";
import { events } from "@/db/schema/log";
import { actions, conversations, traces } from "@/db/schema/read";
import { type Store, storeOf } from "@/db/store";
import type { Catalogue } from "@/lib/domain/catalogue";
import type { Key, LoggedEvent } from "@/lib/domain/envelope";
import { fieldsOf, type LogEvent } from "@/lib/domain/envelope";
import { originalsOf } from "@/lib/server/core/log/evidence";
import { hasEnvelopeField } from "@/lib/server/core/log/fields";
import { toLoggedEvent } from "@/lib/server/core/log/read";
import { settingsOf } from "@/lib/server/core/log/settings";
import { storedPages } from "@/lib/server/core/log/stored";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { notFound, Refusal } from "@/lib/server/platform/errors";
import { checked } from "@/lib/server/platform/input";
import { keysOf } from "@/lib/server/platform/keys";
import type { Json, JsonObject } from "@/sdk/src/contract";
import { type DataClass, isContact, markedClasses, uncoverContact } from "@/sdk/src/redact/index";
import { seqsIn, withContents } from "../proof/scope";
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
const MOST_CHARACTERS = 8_000_000;

type Subject = Pick<LogEvent, "conversation_key" | "trace_key" | "action_key">;

async function findSubject(store: Store, key: Key, isConversation: boolean): Promise<Subject> {
  const holds = async (table: typeof actions | typeof conversations | typeof traces): Promise<boolean> =>
    (
      await store
        .select({ key: table.key })
        .from(table)
        .where(anyOf(table.key, [key]))
    ).length > 0;
  if (isConversation) {
    if (await holds(conversations)) return { conversation_key: key };
    throw notFound("conversation");
  }
  if (await holds(traces)) return { trace_key: key };
  if (await holds(actions)) return { action_key: key };
  throw notFound("trace");
}

async function* eventsWithContacts(store: Store, subject: Subject): AsyncGenerator<LoggedEvent[]> {
  const [inConversations = [], inTraces = [], inActions = []] = [
    subject.conversation_key,
    subject.trace_key,
    subject.action_key,
  ].map((key) => key && [key]);
  const scope = await withContents(store, { conversations: inConversations, traces: inTraces, actions: inActions });
  const masked = await store
    .select({ seq: events.seq })
    .from(events)
    .where(and(anyOf(events.seq, await seqsIn(store, scope)), hasEnvelopeField("masked")))
    .orderBy(events.seq)
    .limit(MOST_EVENTS);
  // With their evidence, so that a page is small enough to be opened at once.
  for await (const rows of storedPages(
    store,
    masked.map(({ seq }) => seq),
    "evidence",
  )) {
    yield rows
      .map(toLoggedEvent)
      .filter(({ envelope }) => fieldsOf(envelope).masked?.some((one) => isContact(one as DataClass)));
  }
}

type Uncovered = [path: string, open: Json, shown: Json];

/** The places where the log shows a contact mark. The catalogue may have changed since, so its other marks must stay. */
function* uncovered(shown: Json | undefined, open: Json | undefined, path: string): Generator<Uncovered> {
  if (shown === undefined || shown === null || open === undefined) return;
  if (typeof shown === "object") {
    for (const [name, child] of Object.entries(shown))
      yield* uncovered(child, (open as JsonObject | null)?.[name], `${path}.${name}`);
    return;
  }
  const marks = markedClasses(shown);
  const kept = markedClasses(open);
  if (marks.some(isContact) && open !== shown && marks.every((mark) => isContact(mark) || kept.includes(mark))) {
    yield [path, open, shown];
  }
}

export function* contactsIn(
  { envelope, detail }: LoggedEvent,
  originals: JsonObject,
  catalogue: Catalogue,
): Generator<Uncovered> {
  const { tool, operation } = fieldsOf(envelope);
  const rules = tool ? catalogue.find(tool, operation)?.entry.fields : undefined;
  for (const [field, whole] of Object.entries(originals)) {
    yield* uncovered((detail as JsonObject | null)?.[field], uncoverContact(whole, field, rules), field);
  }
}

const tooMany = (): Refusal =>
  new Refusal(
    413,
    "too_large",
    "These contact details come to more than 8 MB. Open the evidence of one action instead.",
  );

/** The e-mail addresses, phone numbers and addresses in a conversation or a trace, and no other masked value. */
export async function revealContact(caller: Caller, request: unknown): Promise<Contacts> {
  authorize(caller, "contact:read");
  const { conversation_id, trace_id = "", reason } = checked(ContactRequest, request);
  const { workspace } = caller;
  const store = storeOf(workspace);
  const subject = await findSubject(store, keysOf(workspace).id(conversation_id || trace_id), Boolean(conversation_id));
  await logOpening(caller, "contact.revealed", subject, reason);

  const { catalogue } = await settingsOf(workspace);
  const items = new Map<string, Contacts["items"][number]>();
  let [incomplete, characters] = [false, 0];
  for await (const page of eventsWithContacts(store, subject)) {
    const originals = await originalsOf(workspace, page);
    incomplete ||= [...originals.values()].some(({ gone }) => gone);
    for (const event of page) {
      for (const [path, value] of contactsIn(event, originals.get(event.envelope.seq)?.fields ?? {}, catalogue)) {
        const text = JSON.stringify(value);
        if (items.has(text)) continue;
        characters += text.length;
        if (characters > MOST_CHARACTERS) throw tooMany();
        items.set(text, { seq: event.envelope.seq, path, value });
      }
    }
  }
  return { items: [...items.values()], incomplete };
}
