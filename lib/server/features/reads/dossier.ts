import { count, desc, eq, isNotNull, or, type SQL, sql } from "drizzle-orm";
import { anyOf, compiled, type Given, query } from "@/db/queries";
import { actions } from "@/db/schema/read";
import { compiledByShape, oneOf, type Shape, type Slot } from "@/db/shapes";
import { byKey, type Store, storeOf } from "@/db/store";
import { isRead } from "@/lib/domain/action";
import { addTo } from "@/lib/domain/collections";
import { aliasOf, fieldsOf, type Key, timeAt } from "@/lib/domain/envelope";
import { moneyOf } from "@/lib/domain/money";
import { compareActions } from "@/lib/domain/order";
import { shownId } from "@/lib/domain/shown-id";
import { titleOf } from "@/lib/domain/story/phrases";
import type { Deed, Dossier, Flag, Mention, Unlisted } from "@/lib/domain/story/record";
import { affordable, fillDetails } from "@/lib/server/core/log/bounded";
import { foremostEvents, type LoadedAction, loadFirstActions } from "@/lib/server/core/log/read";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { inTurn } from "@/lib/server/platform/turns";
import { LIMITS } from "@/sdk/src/contract";
import { staffNames } from "../access/roster";
import { type FindingView, listFindings } from "../findings/list";
import { actionsIn, type Container } from "./contents";
import { loadNotes } from "./notes";

// A dossier is bounded in bytes, whatever its trace holds. What does not fit is counted, and the lists give it all.

const MOST_ACTIONS = 5000;
const PAYLOAD_BYTES = 4 * 1024 * 1024;
/** How many dossiers a workspace may be loading at a time. */
const LANES = 2;

export interface Loaded {
  dossier: Dossier;
  actions: LoadedAction[];
  findings: FindingView[];
  /** Some actions, messages or findings did not fit. */
  truncated: boolean;
}

type Scope = Container | "action";

interface Wanted {
  scope: Scope;
  key: Key;
  /** An action that must be among them, however many there are. */
  focusKey?: Key;
}

const actionsOf = (scope: Scope, key: Slot): SQL =>
  scope === "action" ? oneOf(actions.key, key) : actionsIn(scope, key);

/** In the order in which they get their place: the focus, those with a finding, and then the latest. */
const readKeys = compiledByShape((given: Shape<{ key: Key; focusKey: Key }>, scope: Scope) =>
  query
    .select({ key: actions.key })
    .from(byKey(actions))
    .where(actionsOf(scope, given.key))
    .orderBy(desc(eq(actions.key, given.focusKey)), desc(isNotNull(actions.findingKinds)), desc(actions.firstSeq))
    .limit(MOST_ACTIONS + 1),
);

const readTally = compiledByShape((given: Shape<{ key: Key }>, scope: Scope) => {
  const read = sql<boolean>`${actions.kind} is not distinct from 'read'`;
  return query
    .select({ state: actions.state, read, count: count() })
    .from(byKey(actions))
    .where(actionsOf(scope, given.key))
    .groupBy(actions.state, read);
});

async function loadWanted(
  caller: Caller,
  { scope, key, focusKey = key }: Wanted,
): Promise<[LoadedAction[], Unlisted[]]> {
  const store = storeOf(caller.workspace);
  const keys = scope === "action" ? [key] : (await readKeys(store, { key, focusKey }, scope)).map((row) => row.key);
  const { loaded, covered } = await loadFirstActions(caller, keys.slice(0, MOST_ACTIONS));
  if (covered === keys.length) return [loaded, []];
  const unlisted = (await readTally(store, { key }, scope)).map(({ state, read, count }) => {
    const listed = loaded.filter(({ action }) => action.state === state && isRead(action) === read);
    return { state, read, count: count - listed.length };
  });
  return [loaded, unlisted.filter(({ count }) => count > 0)];
}

const readNeighbours = compiled((given: Given<{ named: Key[]; own: Key[] }>) => {
  const {
    key,
    actionId,
    compensatesKey,
    tool,
    operation,
    kind,
    amountMinor,
    currency,
    state,
    firstSeq,
    gated,
    timed,
    at,
  } = actions;
  // A title is shorter still.
  const start = (text: typeof actions.consequence | typeof actions.target) => sql<string | null>`left(${text}, 400)`;
  return query
    .select({
      ...{
        key,
        actionId,
        compensatesKey,
        tool,
        operation,
        kind,
        amountMinor,
        currency,
        state,
        firstSeq,
        gated,
        timed,
        at,
      },
      paidMinor: actions.paidMinor,
      paidCurrency: actions.paidCurrency,
      consequence: start(actions.consequence),
      target: start(actions.target),
    })
    .from(byKey(actions))
    .where(or(anyOf(key, given.named), anyOf(compensatesKey, given.own)))
    .orderBy(firstSeq)
    .limit(MOST_ACTIONS);
});
type Neighbour = Awaited<ReturnType<typeof readNeighbours>>[number];

/** The actions that these replace, are replaced by, correct or are corrected by, wherever they are. */
function loadNeighbours(store: Store, deeds: Deed[]): Promise<Neighbour[]> {
  const named = deeds.flatMap(({ action }) =>
    [action.supersedesKey, action.successorKey, action.compensatesKey].flatMap((key) => key ?? []),
  );
  return readNeighbours(store, { named, own: deeds.map(({ action }) => action.key) });
}

const toMention = (row: Neighbour): Mention => ({
  id: shownId(row.actionId, row.key),
  title: titleOf({ ...row, amount: moneyOf(row.amountMinor, row.currency) }, row.consequence, row.target),
  state: row.state,
  paid: moneyOf(row.paidMinor, row.paidCurrency),
  seq: row.firstSeq,
  source: row.gated ? "gate" : "reported",
  at: row.timed ? timeAt(row.at) : null,
});

const toFlag = ({ kind, status, amount, related }: FindingView): Flag => ({
  kind,
  status,
  amount,
  related: related && {
    id: related.actionId,
    paid: related.paid,
    isDuplicate: related.findings.includes("duplicate_effect"),
  },
});

const toDeed = ({ action, events, row }: LoadedAction): Deed => ({
  id: shownId(row.actionId, row.key),
  action,
  events,
  consequence: row.consequence,
});

function grouped<Item, Name, Value>(items: Item[], entry: (item: Item) => [Name | null, Value]): Map<Name, Value[]> {
  const groups = new Map<Name, Value[]>();
  for (const [name, value] of items.map(entry)) {
    if (name !== null) addTo(groups, name, value);
  }
  return groups;
}

async function load(caller: Caller, wanted: Wanted): Promise<Loaded> {
  const { workspace } = caller;
  const { scope, key, focusKey = key } = wanted;
  const [[found, unlisted], { notes, cut }, findings] = await Promise.all([
    loadWanted(caller, wanted),
    scope === "action" ? { notes: [], cut: false } : loadNotes(workspace, scope, key),
    listFindings(caller, { [`${scope}_id`]: aliasOf(key) }, { limit: LIMITS.pageSize }),
  ]);
  const focus = found.filter(({ action }) => action.key === focusKey);
  const deeds = found.sort((a, b) => compareActions(a.action, b.action)).map(toDeed);
  const events = [...notes, ...deeds.flatMap((deed) => deed.events)];
  const staff = events.flatMap(({ envelope }) => [envelope.by, fieldsOf(envelope).approver?.id]);
  const [neighbours, names] = await Promise.all([
    loadNeighbours(storeOf(workspace), deeds),
    staffNames(workspace, staff),
    fillDetails(workspace, affordable(events, focus.flatMap(foremostEvents), PAYLOAD_BYTES)),
  ]);
  const dossier: Dossier = {
    deeds,
    unlisted,
    notes,
    names,
    mentions: new Map(neighbours.map((row) => [row.key, toMention(row)])),
    corrections: grouped(neighbours, (row) => [row.compensatesKey, toMention(row)]),
    flags: grouped(findings.items, (finding) => [finding.action.actionId, toFlag(finding)]),
  };
  const truncated = unlisted.length > 0 || cut || findings.next_cursor !== null;
  return { dossier, actions: found, findings: findings.items, truncated };
}

let loads = 0;

/** Everything that the sentences about some actions and messages are made from. */
export function loadDossier(caller: Caller, wanted: Wanted): Promise<Loaded> {
  authorize(caller, "log:read");
  return inTurn([`dossier ${caller.workspace.id} ${loads++ % LANES}`], () => load(caller, wanted));
}
