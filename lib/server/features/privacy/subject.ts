import { and, eq, isNotNull } from "drizzle-orm";
import { actions, conversations } from "@/db/schema/read";
import { byKey, storeOf } from "@/db/store";
import { aliasOf, type Key } from "@/lib/domain/envelope";
import type { ErasureOrder } from "@/lib/domain/events/staff";
import { type Owned, unitOf } from "@/lib/domain/ownership";
import { shownId } from "@/lib/domain/shown-id";
import type { Workspace } from "@/lib/server/platform/caller";
import { invalid } from "@/lib/server/platform/errors";
import { keysOf } from "@/lib/server/platform/keys";
import { LIMITS } from "@/sdk/src/contract";
import { detailsOf } from "../proof/staff-events";
import { ownedAround } from "./places";
import { addressesIn, isAddress, type Progress, type Sighting, sightingsOf, sightingsOfMasked } from "./sightings";

/** One person is not likely to have more conversations than this in which no customer is named. */
const MOST_UNNAMED = 25;
/** An address that a customer gave is the shop's if more other customers, or more events elsewhere, have it too. */
const MOST_SHARING = 3;
const MOST_ELSEWHERE = 1000;

/** Whom a typed id or address stands for, and where the log has them. */
export interface Subject {
  matched: ErasureOrder["matched"];
  /** Stands for whoever was named, in the log. */
  key: Key;
  /** The address and ids that were searched for. */
  names: string[];
  /** The customer who is erased whole. */
  customer?: Key;
  sightings: Sighting[];
  /** The sightings' events with those around them, by seq. */
  events: Map<number, Owned>;
  /** Set when it may belong to many, such as the shop's own address. */
  shared?: { customers: number; conversations: number };
}

export function checkedWho(given: string): string {
  const who = given.trim();
  if (who !== "" && who.length <= LIMITS.idLength && !/\p{Cc}|\p{Cs}/u.test(who)) return who;
  throw invalid(
    `Name a customer id, an e-mail address or a conversation id, of 1 to ${LIMITS.idLength} printable characters.`,
  );
}

/** A conversation's row names only its first customer, so the ids of others are read from events, if any are given. */
export function customerIds(
  workspace: Workspace,
  keys: readonly Key[],
  events: Subject["events"] = new Map(),
): Promise<string[]> {
  async function idIn(table: typeof actions | typeof conversations, key: Key): Promise<string | null | undefined> {
    const naming = and(eq(table.customerKey, key), isNotNull(table.customerId));
    return (await storeOf(workspace).select({ id: table.customerId }).from(byKey(table)).where(naming).limit(1))[0]?.id;
  }
  async function idInEvents(key: Key): Promise<string | undefined> {
    const naming = [...events.values()].find(
      ({ customerKey, detailBytes }) => customerKey === key && detailBytes !== null,
    );
    return naming && (await detailsOf(workspace, [naming])).get(naming.seq)?.customer_id;
  }
  return Promise.all(
    keys.map(async (key) =>
      shownId((await idIn(conversations, key)) ?? (await idIn(actions, key)) ?? (await idInEvents(key)), key),
    ),
  );
}

export const isOwnedBy = ({ owners }: Owned, customer: Key | undefined): boolean =>
  customer !== undefined && owners.size === 1 && owners.has(customer);

async function add(workspace: Workspace, subject: Subject, sightings: readonly Sighting[]): Promise<void> {
  subject.sightings = [...subject.sightings, ...sightings];
  await loadAround(workspace, subject, sightings);
}

async function loadAround(workspace: Workspace, { events }: Subject, sightings: readonly Sighting[]): Promise<void> {
  const unknown = sightings.flatMap(({ seq }) => (events.has(seq) ? [] : seq));
  for (const event of await ownedAround(storeOf(workspace), unknown)) events.set(event.seq, event);
}

/** In whose records, and in how many conversations or the like, these sightings are. */
function spreadOf({ events }: Subject, sightings: readonly Sighting[]) {
  const seen = sightings.flatMap(({ seq, how }) => (how === "by_staff" ? [] : (events.get(seq) ?? [])));
  const unitsOf = (some: Owned[]): number => new Set(some.flatMap((event) => unitOf(event) ?? [])).size;
  return {
    owners: [...new Set(seen.flatMap(({ owners }) => [...owners]))],
    units: unitsOf(seen),
    unnamed: unitsOf(seen.filter(({ owners }) => owners.size === 0)),
  };
}

/** A search for a customer's e-mail address finds them too. It is surely theirs if they gave no other, and no one else gave it. */
async function followAddresses(workspace: Workspace, subject: Subject): Promise<void> {
  const own = [...subject.events.values()].flatMap((event) => (isOwnedBy(event, subject.customer) ? event.seq : []));
  const typed = subject.names.map(keysOf(workspace).search);
  const digests = (await addressesIn(workspace, own)).filter((digest) => !typed.includes(digest));
  const theirs: { sightings: Sighting[]; isShared: boolean }[] = [];
  for (const sightings of (await sightingsOfMasked(workspace, digests)).values()) {
    if (sightings.filter(({ seq }) => !subject.events.has(seq)).length > MOST_ELSEWHERE) continue;
    await loadAround(workspace, subject, sightings);
    const { owners, unnamed } = spreadOf(subject, sightings);
    const others = owners.filter((owner) => owner !== subject.customer).length;
    if (others <= MOST_SHARING && unnamed <= MOST_UNNAMED) theirs.push({ sightings, isShared: others > 0 });
  }
  const isOnly = theirs.length === 1 && !subject.names.some(isAddress);
  for (const { sightings, isShared } of theirs) {
    await add(
      workspace,
      subject,
      sightings.map((sighting) => ({ ...sighting, isSure: isOnly && !isShared })),
    );
  }
}

async function addCustomer(
  workspace: Workspace,
  subject: Subject,
  customer: Key,
  onProgress?: Progress,
): Promise<void> {
  // An id that is masked or erased is found by its key, and the others in text too.
  const [readable = ""] = await customerIds(workspace, [customer], subject.events);
  const name = keysOf(workspace).id(readable) === customer ? readable : aliasOf(customer);
  subject.customer = customer;
  subject.names.push(name);
  await add(workspace, subject, await sightingsOf(workspace, name, onProgress));
}

function matchOf(who: string, sightings: readonly Sighting[]): Subject["matched"] {
  for (const kind of ["customer", "conversation"] as const) if (sightings.some(({ how }) => how === kind)) return kind;
  if (sightings.length === 0) return "nothing";
  return isAddress(who) ? "address" : "text";
}

/** `followsOwner`: an address that appears with one customer alone stands for that customer. */
export async function findSubject(
  workspace: Workspace,
  who: string,
  followsOwner: boolean,
  onProgress?: Progress,
): Promise<Subject> {
  const keys = keysOf(workspace);
  const sightings = await sightingsOf(workspace, who, onProgress);
  const matched = matchOf(who, sightings);
  const key = isAddress(who) ? keys.search(who) : keys.id(who);
  const subject: Subject = { matched, key, names: [who], sightings: [], events: new Map() };
  await add(workspace, subject, sightings);
  if (matched === "conversation") return subject;

  // Ids that differ in case may be two customers', so a namesake counts only if there is no other.
  const [namesake, another] = new Set(sightings.flatMap((sighting) => sighting.namesake ?? []));
  if (matched === "customer") subject.customer = keys.id(who);
  else if (namesake && !another) {
    Object.assign(subject, { matched: "customer", key: namesake });
    await addCustomer(workspace, subject, namesake, onProgress);
  }

  const inText = sightings.filter(({ how, isSure }) => isSure && how !== "customer" && how !== "by_staff");
  const { owners, units, unnamed } = spreadOf(subject, inText);
  const onlyAgentsSayIt = owners.length + unnamed > 1 && inText.every(({ how }) => how === "by_agent");
  if (unnamed > MOST_UNNAMED || (!subject.customer && (owners.length > 1 || onlyAgentsSayIt))) {
    subject.shared = { customers: owners.length, conversations: units };
  } else if (subject.matched === "address" && followsOwner && owners[0]) {
    await addCustomer(workspace, subject, owners[0], onProgress);
  }
  if (subject.customer) await followAddresses(workspace, subject);
  return subject;
}
