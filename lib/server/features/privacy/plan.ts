import { anyOf } from "@/db/queries";
import { actions } from "@/db/schema/read";
import { byKey, storeOf } from "@/db/store";
import { isIn } from "@/lib/domain/collections";
import { type Key, keyInAlias } from "@/lib/domain/envelope";
import { isStored, type Owned, type Place, unitOf } from "@/lib/domain/ownership";
import type { Workspace } from "@/lib/server/platform/caller";
import { NO_SCOPE, type Scope } from "../proof/scope";
import { staffEnvelopes } from "../proof/staff-events";
import { sizeOf } from "../proof/tree";
import { placesOf, scopeOf, seqsWithin } from "./places";
import type { Progress, Sighting } from "./sightings";
import { findSubject, isOwnedBy, type Subject } from "./subject";

/**
 * How far an erasure goes into what is not the customer's alone. With none, it does not. `everywhere` adds the events
 * that the preview lists as staying. For an address that may not be one person's, `mentions` takes only the events that
 * hold it, and `conversations` every conversation that does.
 */
export const REACHES = ["everywhere", "mentions", "conversations"] as const;
export type Reach = (typeof REACHES)[number];

export interface Plan extends Subject {
  /** The size of the log before it was read. */
  size: number;
  /** What goes whole. */
  scope: Scope;
  /** Every event that has something to lose, in order, and those of them that are outside the scope. */
  going: Place[];
  mentions: number[];
  /** The other customers who lose something. */
  others: Key[];
  /** What may concern the subject and stays: it is shared with another customer, is theirs, or may match by chance. */
  staying: Owned[];
}

type Fate = "whole" | "alone" | "stays";

/** Decides what becomes of each event. One that does not concern the subject has no fate. */
function judge(
  { matched, key, customer, shared, sightings, events }: Subject,
  reach: Reach | undefined,
): (event: Owned) => Fate | undefined {
  const seen = new Map<number, Sighting>();
  for (const sighting of sightings) if (!seen.get(sighting.seq)?.isSure) seen.set(sighting.seq, sighting);
  const takesUnits = matched !== "conversation" && (reach === "conversations" || (reach !== "mentions" && !shared));
  const takenUnits = new Set<string | undefined>();
  for (const { seq, how, isSure } of seen.values()) {
    const event = events.get(seq);
    if (!event || !takesUnits || !isSure || how === "by_staff") continue;
    if (reach === "conversations" || event.owners.size === 0) takenUnits.add(unitOf(event));
  }
  takenUnits.delete(undefined);
  const named = [...events.values()].filter(
    ({ conversationKey }) => matched === "conversation" && conversationKey === key,
  );
  const insiders = new Set(named.flatMap(({ owners }) => [...owners]));

  return (event) => {
    if (isOwnedBy(event, customer) || (matched === "conversation" && event.conversationKey === key)) return "whole";
    if (takenUnits.has(unitOf(event)) && (reach === "conversations" || event.owners.size === 0)) return "whole";
    const sighting = seen.get(event.seq);
    if (!sighting && !isIn(event.owners, customer)) return undefined;
    if (reach) return "alone";
    return sighting?.isSure && [...event.owners].every((owner) => insiders.has(owner)) ? "alone" : "stays";
  };
}

/** The conversations, traces and actions of which every event goes whole. */
function wholeAmong(events: readonly Owned[], isWhole: (event: Owned) => boolean): Scope {
  const [all, spared] = [scopeOf(events), scopeOf(events.filter((event) => !isWhole(event)))];
  function rest(kind: keyof Scope): Key[] {
    const kept = new Set(spared[kind]);
    return all[kind].filter((key) => !kept.has(key));
  }
  return { conversations: rest("conversations"), traces: rest("traces"), actions: rest("actions") };
}

/** What undid these actions, unless it was done for another customer. */
async function correctionsOf(workspace: Workspace, keys: Key[], customer: Key | undefined): Promise<Key[]> {
  const rows = await storeOf(workspace)
    .select({ key: actions.key, customerKey: actions.customerKey })
    .from(byKey(actions))
    .where(anyOf(actions.compensatesKey, keys));
  return rows.flatMap(({ key, customerKey }) =>
    customerKey === null || !customer || customerKey === customer ? key : [],
  );
}

/** Staff's reasons for exporting one of these traces, or for releasing its hold, may name whom it is about. */
async function staffEventsAbout(workspace: Workspace, { traces, actions }: Scope): Promise<number[]> {
  const subjects = new Set<unknown>([...traces, ...actions]);
  const requests = new Set<string>();
  const envelopes = await staffEnvelopes(workspace, ["log.exported", "change.requested", "change.decided"]);
  return envelopes.flatMap(({ seq, event_type, data }) => {
    if (event_type === "log.exported")
      return data.scope.kind === "trace" && subjects.has(keyInAlias(data.scope.trace)) ? seq : [];
    if (event_type === "change.requested" && subjects.has(data.params.trace)) requests.add(data.request_id);
    return requests.has(data.request_id) ? seq : [];
  });
}

/** Tells the events that lie in a scope. */
export function within(scope: Scope): (place: Place) => boolean {
  const [conversations, traces, actions] = [
    new Set(scope.conversations),
    new Set(scope.traces),
    new Set(scope.actions),
  ];
  return (place) =>
    isIn(conversations, place.conversationKey) || isIn(traces, place.traceKey) || isIn(actions, place.actionKey);
}

/** Those parts of a scope in which one of these events lies. */
export function partsWith(scope: Scope): (places: readonly Place[]) => Scope {
  const sets = {
    conversations: new Set(scope.conversations),
    traces: new Set(scope.traces),
    actions: new Set(scope.actions),
  };
  return (places) => {
    const met = scopeOf(places);
    const part = (kind: keyof Scope): Key[] => met[kind].filter((key) => sets[kind].has(key));
    return { conversations: part("conversations"), traces: part("traces"), actions: part("actions") };
  };
}

/** Works out what belongs to a customer id, an e-mail address or a conversation. It changes nothing. */
export async function planErasure(
  workspace: Workspace,
  who: string,
  reach?: Reach,
  onProgress?: Progress,
): Promise<Plan> {
  const store = storeOf(workspace);
  const size = await sizeOf(workspace);
  const subject = await findSubject(workspace, who, reach !== "mentions", onProgress);
  const fateOf = judge(subject, reach);
  const events = [...subject.events.values()];
  const scope = wholeAmong(events, (event) => fateOf(event) === "whole");
  const corrections = await correctionsOf(workspace, scope.actions, subject.customer);
  scope.actions = [...new Set([...scope.actions, ...corrections])];
  const further = [
    ...(await seqsWithin(store, { ...NO_SCOPE, actions: corrections })),
    ...(await staffEventsAbout(workspace, scope)),
  ];

  const chosen = events.filter((event) => isStored(event) && (fateOf(event) ?? "stays") !== "stays");
  const goingBySeq = new Map(
    [...chosen, ...(await placesOf(store, further)).filter(isStored)].map((place) => [place.seq, place]),
  );
  const going = [...goingBySeq.values()].sort((a, b) => a.seq - b.seq);
  const isInside = within(scope);
  return {
    ...subject,
    size,
    scope: partsWith(scope)(going),
    going,
    mentions: going.flatMap((place) => (isInside(place) ? [] : place.seq)),
    others: [...new Set(chosen.flatMap(({ owners }) => [...owners]))].filter((owner) => owner !== subject.customer),
    staying: events.filter((event) => isStored(event) && fateOf(event) === "stays" && !goingBySeq.has(event.seq)),
  };
}
