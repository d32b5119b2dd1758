import { and, eq } from "drizzle-orm";
import { anyOf } from "@/db/queries";
import { incidentMarks } from "@/db/schema/incidents";
import { byKey, storeOf } from "@/db/store";
import { inBatches } from "@/lib/domain/collections";
import type { Key } from "@/lib/domain/envelope";
import type { Mark, Marked } from "@/lib/domain/incidents/model";
import { type Book, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { invalid } from "@/lib/server/platform/errors";
import { keysOf } from "@/lib/server/platform/keys";
import { rankCustomers } from "./customers";
import { getIncident, type Incident } from "./incident";
import { type MemberFilter, MOST_AT_ONCE, memberKeys } from "./members";
import { refuseIfClosed, refuseIfTaken, sizeSeen, workOn } from "./steps";

/** One commit marks no more than this, so that the gate never waits long for the lock. */
const KEYS_A_COMMIT = 500;

export interface Marking {
  of: Marked;
  /** Without one, their marks are taken back. */
  mark?: Mark;
  /** Actions' or customers' ids. Without them, all that are still open, and that meet `among` if they are actions. */
  ids?: string[];
  among?: Omit<MemberFilter, "standing">;
  note?: string;
  basedOn?: string;
}

export interface MarkCount {
  marked: number;
  /** There were more than one call takes. */
  more: boolean;
}

type Current = Map<Key, { mark: Mark; seq: number }>;

async function marksOn({ store }: Book, id: string, of: Marked, keys: Key[]): Promise<Current> {
  const { incidentId, subject, key, mark, seq } = incidentMarks;
  const rows = await store
    .select({ key, mark, seq })
    .from(byKey(incidentMarks))
    .where(and(eq(incidentId, id), eq(subject, of), anyOf(key, keys)));
  return new Map(rows.map((row) => [row.key, row]));
}

/** Logs one step, a commit at a time. Under each lock, `choose` says which of that commit's keys still need it. */
async function markInSteps(
  caller: Caller,
  id: string,
  { of, mark, note }: Marking,
  all: Key[],
  choose: (keys: Key[], current: Current, book: Book) => Key[] | Promise<Key[]>,
): Promise<MarkCount> {
  let [marked, first]: [number, number | undefined] = [0, undefined];
  for (const [batch] of inBatches(all.slice(0, MOST_AT_ONCE), KEYS_A_COMMIT)) {
    await workOn(caller, id, async (book, incident) => {
      refuseIfClosed(incident);
      const keys = await choose(batch, await marksOn(book, id, of, batch), book);
      if (keys.length === 0) return;
      const only = all.length === 1 ? { [`${of}_key`]: keys[0] } : {};
      const data = { incident_id: id, of, mark, keys, part_of: first };
      const detail = first === undefined ? { reason: note } : undefined;
      const { seq } = book.append(staffEvent(caller, "incident.marked", { data, ...only }, detail));
      first ??= seq;
      marked += keys.length;
    });
  }
  return { marked, more: all.length > MOST_AT_ONCE };
}

/** All that were open when their author looked. What has arrived since, or has been marked since, is left alone. */
async function markAllOpen(caller: Caller, incident: Incident, marking: Marking): Promise<MarkCount> {
  const { id, version } = incident;
  const seen = sizeSeen(marking.basedOn);
  await refuseIfTaken(storeOf(caller.workspace), id, ["incident.scoped", "incident.trace_chosen"], seen);
  const all =
    marking.of === "action"
      ? await memberKeys(caller, incident, { ...marking.among, standing: "open" }, { seen })
      : (await rankCustomers(caller, incident, { standing: "open" }, { seen })).map(({ key }) => key);
  return markInSteps(caller, id, marking, all, (keys, current) =>
    keys.filter((key) => (current.get(key)?.seq ?? -1) < version),
  );
}

async function markChosen(caller: Caller, incident: Incident, marking: Marking, ids: string[]): Promise<MarkCount> {
  const { of, mark } = marking;
  const keys = [...new Set(ids.map(keysOf(caller.workspace).id))];
  if (keys.length > KEYS_A_COMMIT) throw invalid(`Name at most ${KEYS_A_COMMIT} at a time, or mark all that are open.`);
  const customers = of === "customer" ? await rankCustomers(caller, incident, {}, { keys }) : [];
  const found = of === "customer" ? customers : await memberKeys(caller, incident, {}, { keys });
  if (found.length < keys.length) throw invalid(`One of these ${of}s is not in this incident.`);
  const undone = of === "action" ? await memberKeys(caller, incident, {}, { keys, undone: true }) : [];
  const owedMore = new Set(customers.flatMap(({ key, standing }) => (standing === "told" ? [] : key)));

  return markInSteps(caller, incident.id, marking, keys, async (_, current, { store }) => {
    const differs = (key: Key): boolean => current.get(key)?.mark !== mark;
    const overruled = keys.filter(differs).flatMap((key) => current.get(key)?.seq ?? []);
    await refuseIfTaken(store, incident.id, ["incident.marked"], sizeSeen(marking.basedOn), overruled);
    if (!mark) return keys.filter(differs);
    return keys.filter((key) => !undone.includes(key) && (differs(key) || owedMore.has(key)));
  });
}

/** Marks actions as corrected or as no harm, or customers as told, or takes such marks back. */
export async function markIncident(caller: Caller, id: string, marking: Marking): Promise<MarkCount> {
  authorize(caller, "findings:work");
  const { of, mark, ids } = marking;
  if (mark && (mark === "told") !== (of === "customer")) {
    throw invalid("An action is marked as corrected or no_harm, and a customer as told.");
  }
  const incident = await getIncident(caller, id);
  if (ids) return markChosen(caller, incident, marking, ids);
  if (!mark) throw invalid("Name the marks to take back.");
  return markAllOpen(caller, incident, marking);
}

/** Takes back those marks of one step that nobody has changed since. */
export async function takeBackStep(caller: Caller, id: string, step: number): Promise<MarkCount> {
  authorize(caller, "findings:work");
  const { incidentId, subject, key, seq } = incidentMarks;
  const rows = await storeOf(caller.workspace)
    .select({ subject, key })
    .from(incidentMarks)
    .where(and(eq(seq, step), eq(incidentId, (await getIncident(caller, id)).id)))
    .limit(MOST_AT_ONCE);
  const all = rows.map((row) => row.key);
  return markInSteps(caller, id, { of: rows[0]?.subject ?? "action" }, all, (keys, current) =>
    keys.filter((one) => current.get(one)?.seq === step),
  );
}
