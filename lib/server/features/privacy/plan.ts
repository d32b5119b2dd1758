import { sql } from "@/db/client";
import { aliasOf, type Key } from "@/lib/domain/envelope";
import { shownId } from "@/lib/domain/shown-id";
import type { Workspace } from "@/lib/server/platform/caller";
import { invalid } from "@/lib/server/platform/errors";
import { keysOf } from "@/lib/server/platform/keys";
import { LIMITS } from "@/sdk/src/contract";
import type { Scope } from "../proof/scope";
import { isAddress, type Sighting, sightingsOf } from "./sightings";

/** For an address that may not be one person's: only the events that hold it, or every conversation that does. */
export const REACHES = ["mentions", "conversations"] as const;
export type Reach = (typeof REACHES)[number];

/** One person is not likely to have more conversations than this in which no customer is named. */
const MOST_UNNAMED = 25;

export interface Plan {
  matched: "customer" | "conversation" | "address" | "text" | "nothing";
  /** Stands for whoever was named, in the log. */
  subjectKey: Key;
  /** The address and ids that were searched for. */
  names: string[];
  /** The customers who are erased whole. */
  customerKeys: Key[];
  /** What goes whole, and the single events elsewhere that go too. */
  scope: Scope;
  mentions: number[];
  /** The customers in whose records it was seen. */
  seenWith: Key[];
  /** Set when it may belong to many, such as the shop's own address. The plan then holds only its mentions. */
  shared?: { customers: number; conversations: number };
}

const distinct = (keys: (Key | null)[]): Key[] => [...new Set(keys.filter((key) => key !== null))];

const unitOf = ({ conversationKey, traceKey, actionKey }: Sighting): Key | null =>
  conversationKey ?? traceKey ?? actionKey;

export async function customerIds({ id }: Workspace, keys: readonly Key[]): Promise<string[]> {
  const rows = await sql()<{ key: Key; id: string | null }[]>`
    select key, coalesce(
      (select customer_id from conversations where customer_key = wanted.key and workspace_id + 0 = ${id} and customer_id is not null limit 1),
      (select customer_id from actions where customer_key = wanted.key and workspace_id + 0 = ${id} and customer_id is not null limit 1)
    ) as id from unnest(${keys}::text[]) as wanted (key)`;
  return rows.map((row) => shownId(row.id, row.key));
}

/** An event takes its conversation with it if `claims` says so, and its trace if it is the customer's own. */
function gather(
  sightings: readonly Sighting[],
  claims: (sighting: Sighting) => boolean,
): Pick<Plan, "scope" | "mentions"> {
  const scope: Scope = { conversations: [], traces: [], actions: [] };
  const mentions = new Set<number>();
  for (const sighting of sightings) {
    const { conversationKey, traceKey, actionKey, how, seq } = sighting;
    const whole = how !== "by_staff" && claims(sighting);
    if (whole && conversationKey) scope.conversations.push(conversationKey);
    else if ((whole || how === "named") && traceKey) scope.traces.push(traceKey);
    else if ((whole || how === "named") && actionKey) scope.actions.push(actionKey);
    mentions.add(seq);
  }
  return {
    scope: {
      conversations: distinct(scope.conversations),
      traces: distinct(scope.traces),
      actions: distinct(scope.actions),
    },
    mentions: [...mentions],
  };
}

export function checkedWho(given: string): string {
  const who = given.trim();
  if (who !== "" && who.length <= LIMITS.idLength && !/\p{Cc}|\p{Cs}/u.test(who)) return who;
  throw invalid(
    `Name a customer id, an e-mail address or a conversation id, of 1 to ${LIMITS.idLength} printable characters.`,
  );
}

/** Works out what belongs to a customer id, an e-mail address or a conversation. It changes nothing. */
export async function planErasure(
  workspace: Workspace,
  who: string,
  reach?: Reach,
  onProgress?: (done: number, total: number) => void,
): Promise<Plan> {
  const keys = keysOf(workspace);
  const key = keys.id(who);
  const sightings = await sightingsOf(workspace, who, onProgress);
  const named = sightings.filter(({ how }) => how === "named");
  const inText = sightings.filter(({ how }) => how === "mentioned" || how === "by_agent");
  const isConversation = named.some(({ conversationKey }) => conversationKey === key);
  const isCustomer = named.some(({ conversationKey, ownerKey }) => conversationKey !== key || ownerKey === key);
  const byText = sightings.length === 0 ? "nothing" : isAddress(who) ? "address" : "text";
  const matched = isCustomer ? "customer" : isConversation ? "conversation" : byText;
  const seenWith = distinct(sightings.map(({ ownerKey }) => ownerKey));
  const names = [who];
  const about = { matched, subjectKey: isAddress(who) ? keys.search(who) : key, seenWith, names } as const;
  const isItself = ({ conversationKey }: Sighting): boolean => conversationKey === key;

  if (matched === "conversation") return { ...about, customerKeys: [], ...gather(sightings, isItself) };

  const owners = distinct(inText.map(({ ownerKey }) => ownerKey));
  const units = distinct(inText.map(unitOf)).length;
  const unnamed = distinct(inText.filter(({ ownerKey }) => ownerKey === null).map(unitOf)).length;
  const onlyAgentsSayIt = owners.length + unnamed > 1 && inText.every(({ how }) => how === "by_agent");
  const isShared = unnamed > MOST_UNNAMED || (!isCustomer && (owners.length > 1 || onlyAgentsSayIt));
  const shared = isShared ? { customers: owners.length, conversations: units } : undefined;

  const narrow = reach === "mentions" || (isShared && reach === undefined);
  const [owner] = matched === "address" && !narrow && owners.length === 1 ? owners : [];
  const customerKeys = isCustomer ? [key] : owner ? [owner] : [];
  if (owner) {
    // An id that is masked or erased is found by its key, and the others in text too.
    const [readable = ""] = await customerIds(workspace, [owner]);
    const name = keys.id(readable) === owner ? readable : aliasOf(owner);
    names.push(name);
    for (const sighting of await sightingsOf(workspace, name, onProgress)) sightings.push(sighting);
  }
  const claims = (sighting: Sighting): boolean => {
    if (reach === "conversations" || isItself(sighting)) return true;
    return sighting.ownerKey === null ? !narrow : customerKeys.includes(sighting.ownerKey);
  };
  return { ...about, customerKeys, shared, ...gather(sightings, claims) };
}
