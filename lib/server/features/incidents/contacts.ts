import { and, desc, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { actions } from "@/db/schema/read";
import { compiledByShape, type Shape } from "@/db/shapes";
import { byKey, plannedAfresh, storeOf } from "@/db/store";
import { fieldsOf, type Key, type LoggedEvent } from "@/lib/domain/envelope";
import { type Contact, contactsAmong } from "@/lib/domain/incidents/contacts";
import { originalsOf } from "@/lib/server/core/log/evidence";
import { toLoggedEvent } from "@/lib/server/core/log/read";
import { settingsOf } from "@/lib/server/core/log/settings";
import { storedPages } from "@/lib/server/core/log/stored";
import type { Workspace } from "@/lib/server/platform/caller";
import { contactsIn } from "../evidence/contact";
import { ITS_CUSTOMER } from "../findings/subject";
import { ownedAround, seqsWithin } from "../privacy/places";
import { NO_SCOPE } from "../proof/scope";
import { isMember, isOfCustomers, type Scoped, type Values, valuesOf } from "./standings";

/** A customer's details are looked for around this many of their latest actions, in this many of the latest events. */
const [MOST_ACTIONS, MOST_EVENTS] = [3, 30];

const readLatest = compiledByShape((given: Shape<Values & { keys: Key[] }>) => {
  const place = sql<number>`row_number() over (partition by ${ITS_CUSTOMER.customerKey} order by ${desc(actions.at)})`;
  const theirs = query
    .select({ key: actions.key, place: place.as("place") })
    .from(byKey(actions))
    .where(and(isOfCustomers(given.keys), isMember(given)))
    .as("theirs");
  return query.select({ key: theirs.key }).from(theirs).where(sql`${theirs.place} <= ${MOST_ACTIONS}`);
});

/** An address that an agent or staff wrote is as likely to be the company's own. */
function mayBeTheirs({ envelope }: LoggedEvent): boolean {
  const { role, source } = fieldsOf(envelope);
  return source !== "person" && role !== "agent" && role !== "operator";
}

/** The events with evidence that are one of these customers' alone, by the rule that an erasure goes by. */
async function ownersBySeq(workspace: Workspace, incident: Scoped, keys: Key[]): Promise<Map<number, Key>> {
  const store = storeOf(workspace);
  const latest = await readLatest(plannedAfresh(workspace), { ...(await valuesOf(workspace, incident)), keys });
  const around = await ownedAround(
    store,
    await seqsWithin(store, { ...NO_SCOPE, actions: latest.map(({ key }) => key) }),
  );
  const room = new Map(keys.map((key) => [key, MOST_EVENTS]));
  const owners = new Map<number, Key>();
  for (const {
    seq,
    evidenceBytes,
    owners: [owner, another],
  } of around.sort((a, b) => b.seq - a.seq)) {
    const left = owner && !another && evidenceBytes !== null && room.get(owner);
    if (!left) continue;
    room.set(owner, left - 1);
    owners.set(seq, owner);
  }
  return owners;
}

/** The contact details in these customers' conversations. It checks no permission: log the opening first. */
export async function contactsOf(workspace: Workspace, incident: Scoped, keys: Key[]): Promise<Map<Key, Contact[]>> {
  const [owners, { catalogue }] = await Promise.all([ownersBySeq(workspace, incident, keys), settingsOf(workspace)]);
  const found = new Map(keys.map((key): [Key | undefined, Contact[]] => [key, []]));
  for await (const rows of storedPages(storeOf(workspace), [...owners.keys()], "evidence")) {
    const page = rows.map(toLoggedEvent).filter(mayBeTheirs);
    const originals = await originalsOf(workspace, page);
    for (const event of page) {
      const { seq } = event.envelope;
      for (const [, open, shown] of contactsIn(event, originals.get(seq)?.fields ?? {}, catalogue)) {
        found.get(owners.get(seq))?.push(...contactsAmong(shown, open));
      }
    }
  }
  return found as Map<Key, Contact[]>;
}
