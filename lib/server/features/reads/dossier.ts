import type { Fragment } from "postgres";
import { sql } from "@/db/client";
import { addTo } from "@/lib/domain/collections";
import type { Key, LoggedEvent } from "@/lib/domain/envelope";
import { fieldsOf, timeAt } from "@/lib/domain/envelope";
import { moneyOf } from "@/lib/domain/money";
import { compareActions, compareEvents } from "@/lib/domain/order";
import { shownId } from "@/lib/domain/shown-id";
import { titleOf } from "@/lib/domain/story/phrases";
import type { Deed, Dossier, Flag, Mention } from "@/lib/domain/story/record";
import { type ActionRow, type LoadedAction, loadActions, toLoggedEvent } from "@/lib/server/core/log/read";
import type { Caller } from "@/lib/server/platform/caller";
import { LIMITS } from "@/sdk/src/contract";
import { staffNames } from "../access/roster";
import type { FindingFilter } from "../findings/filter";
import { type FindingView, listFindings } from "../findings/list";

/** A page holds at most this many actions, and as many messages. */
const MOST_ENTRIES = 5000;

export interface Loaded {
  dossier: Dossier;
  actions: LoadedAction[];
  findings: FindingView[];
  /** There was more than `MOST_ENTRIES`, and the earliest was left out. */
  truncated: boolean;
}

interface Wanted {
  /** A condition on a row `a` of `actions`. */
  actions: Fragment;
  /** An action that must be among them, however many there are. */
  focusKey?: Key;
  /** A query for the `seq` of each event that belongs to no action. */
  notes?: Fragment;
  findings: FindingFilter;
}

function grouped<Item, Name, Value>(items: Item[], entry: (item: Item) => [Name | null, Value]): Map<Name, Value[]> {
  const groups = new Map<Name, Value[]>();
  for (const [name, value] of items.map(entry)) {
    if (name !== null) addTo(groups, name, value);
  }
  return groups;
}

export async function loadNotes({ workspace }: Caller, seqs: Fragment): Promise<LoggedEvent[]> {
  const rows = await sql()<Parameters<typeof toLoggedEvent>[0][]>`
    select envelope, (select body from details where workspace_id = e.workspace_id and seq = e.seq)
    from events e
    where workspace_id = ${workspace.id} and seq = any(array(select seq from (${seqs}) notes order by seq + 0 desc limit ${MOST_ENTRIES + 1}))`;
  return rows.map(toLoggedEvent).sort((a, b) => compareEvents(a.envelope, b.envelope));
}

async function loadWanted(caller: Caller, { actions, focusKey }: Wanted): Promise<LoadedAction[]> {
  const rows = await sql()<{ key: Key }[]>`
    select key from actions a where ${actions} and workspace_id + 0 = ${caller.workspace.id}
    order by key = ${focusKey ?? ""} desc, first_seq desc limit ${MOST_ENTRIES + 1}`;
  return loadActions(
    caller,
    rows.map(({ key }) => key),
  );
}

/** The actions that these replace, are replaced by, correct or are corrected by, wherever they are. */
function loadNeighbours({ workspace }: Caller, deeds: Deed[]): Promise<ActionRow[]> {
  const named = deeds.flatMap(({ action }) =>
    [action.supersedesKey, action.successorKey, action.compensatesKey].flatMap((key) => key ?? []),
  );
  const own = deeds.map(({ action }) => action.key);
  return sql()<ActionRow[]>`
    select * from actions
    where (key = any(${named}::text[]) or compensates_key = any(${own}::text[])) and workspace_id + 0 = ${workspace.id}
    order by first_seq`;
}

const toMention = (row: ActionRow): Mention => ({
  id: shownId(row.actionId, row.key),
  title: titleOf({ ...row, amount: moneyOf(row.amountMinor, row.currency) }, row.consequence, row.target),
  state: row.state,
  seq: row.firstSeq,
  source: row.gated ? "gate" : "reported",
  at: row.timed ? timeAt(row.at) : null,
});

const toDeed = ({ action, events, row }: LoadedAction): Deed => ({
  id: shownId(row.actionId, row.key),
  action,
  events,
  consequence: row.consequence,
});

/** Everything that the sentences about some actions and messages are made from. */
export async function loadDossier(caller: Caller, wanted: Wanted): Promise<Loaded> {
  const [found, notes, { items: findings }] = await Promise.all([
    loadWanted(caller, wanted),
    wanted.notes ? loadNotes(caller, wanted.notes) : [],
    listFindings(caller, wanted.findings, { limit: LIMITS.pageSize }),
  ]);
  const actions = found.slice(0, MOST_ENTRIES).sort((a, b) => compareActions(a.action, b.action));
  const deeds = actions.map(toDeed);
  const staff = [...notes, ...deeds.flatMap(({ events }) => events)].flatMap(({ envelope }) => [
    envelope.by,
    fieldsOf(envelope).approver?.id,
  ]);
  const [neighbours, names] = await Promise.all([loadNeighbours(caller, deeds), staffNames(caller.workspace, staff)]);
  const dossier: Dossier = {
    deeds,
    notes: notes.slice(-MOST_ENTRIES),
    names,
    mentions: new Map(neighbours.map((row) => [row.key, toMention(row)])),
    corrections: grouped(neighbours, (row) => [row.compensatesKey, toMention(row)]),
    flags: grouped(findings, ({ action, kind, status, amount, related }): [string, Flag] => [
      action.actionId,
      { kind, status, amount, relatedId: related?.actionId ?? null },
    ]),
  };
  return { dossier, actions, findings, truncated: found.length > MOST_ENTRIES || notes.length > MOST_ENTRIES };
}
