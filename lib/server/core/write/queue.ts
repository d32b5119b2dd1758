import { setImmediate } from "node:timers/promises";
import type { Time } from "@/lib/domain/envelope";
import type { Need } from "@/lib/domain/history/needs";
import type { Workspace } from "@/lib/server/platform/caller";
import { pretendedTime } from "@/lib/server/platform/clock";
import { logger } from "@/lib/server/platform/logger";
import { shared } from "@/lib/shared";
import { STALE } from "../log/settings";
import type { Book } from "./book";
import { asOutage, overloaded } from "./failures";
import { transact, type Wants } from "./transaction";
import { isTooHeavy } from "./working-set";

/** A prepared write. It shares a transaction with the others that are waiting, so it does no I/O of its own. */
export interface Command<T> {
  /** Bulk commands yield to urgent ones. */
  lane: "urgent" | "bulk";
  /** The settings that it was prepared under, if it rests on any. */
  settingsVersion?: number;
  wants: Wants;
  /** The history that `run` reads. It is asked again after each load, until all that it names is there. */
  needs?(book: Book): Need[];
  run(book: Book): T;
  /** For a command on many items, whose outcome is a list: the same work in two parts. */
  halves?: () => Command<T>[];
}

interface Waiting {
  command: Command<unknown>;
  time?: Time;
  resolve(outcome: unknown): void;
  reject(error: unknown): void;
}

interface Queue {
  urgent: Waiting[];
  bulk: Waiting[];
  lastUrgentAt: number;
  draining?: Promise<void>;
}

const MOST_WAITING = 2000;
const MOST_URGENT_A_COMMIT = 200;
/** Bulk chunks in a commit: one while the gate is in use, so that it never waits long, and more when it is idle. */
const BULK_A_COMMIT = { busy: 1, idle: 5 };
const GATE_IDLE_AFTER_MS = 1000;
/** Work that would read more stored events than this is split among several commits. */
const MOST_EVENTS_LOADED = 10_000;

const queues = shared("write queues", () => new Map<string, Queue>());

function wantsOf(group: Waiting[]): Wants {
  const all = <T>(pick: (wants: Wants) => readonly T[] | undefined): T[] =>
    group.flatMap(({ command }) => pick(command.wants) ?? []);
  return {
    actions: all(({ actions }) => actions),
    detailed: all(({ detailed }) => detailed),
    traces: all(({ traces }) => traces),
    totals: all(({ totals }) => totals),
    around: all(({ around }) => around),
    threads: all(({ threads }) => threads),
    keyIds: [...new Set(all(({ keyIds }) => keyIds))],
    offers: all(({ offers }) => offers),
  };
}

const isCurrent = (book: Book, { settingsVersion = book.settingsVersion }: Command<unknown>): boolean =>
  settingsVersion === book.settingsVersion;

function missingFor(book: Book, { command, time }: Waiting): Need[] {
  book.setClock(time);
  return isCurrent(book, command) ? (command.needs?.(book).filter((need) => !book.has(need)) ?? []) : [];
}

function commitTogether(workspace: Workspace, group: Waiting[]): Promise<unknown[]> {
  const canSplit = group.length > 1 || group[0]?.command.halves !== undefined;
  const mostEvents = canSplit ? MOST_EVENTS_LOADED : undefined;
  return transact(workspace, { ...wantsOf(group), mostEvents }, async (book) => {
    const outcomes: unknown[] = [];
    for (const [place, waiting] of group.entries()) {
      while (missingFor(book, waiting).length > 0) {
        // One round trip serves the later commands too.
        await book.set.gather(group.slice(place).flatMap((later) => missingFor(book, later)));
      }
      const { command } = waiting;
      outcomes.push(isCurrent(book, command) ? command.run(book) : STALE);
      if (command.wants.offers) await book.rows.sendEvents();
    }
    return outcomes;
  });
}

/** Commits a command's halves in turn, and lets the urgent commands that came meanwhile go between them. */
async function commitInHalves(
  workspace: Workspace,
  queue: Queue,
  whole: Waiting,
  halves: Command<unknown>[],
): Promise<void> {
  const outcomes: Promise<unknown>[] = [];
  for (const half of halves) {
    // Once one half is stored, the command cannot be prepared again, so neither half may be found stale.
    const command = { ...half, settingsVersion: undefined };
    let committed: Promise<void> | undefined;
    const outcome = new Promise((resolve, reject) => {
      committed = commitGroup(workspace, queue, [{ command, time: whole.time, resolve, reject }]);
    });
    outcome.catch(() => {});
    outcomes.push(outcome);
    await committed;
    if (queue.urgent.length > 0) await commitGroup(workspace, queue, queue.urgent.splice(0, MOST_URGENT_A_COMMIT));
  }
  await Promise.all(outcomes).then((lists) => whole.resolve(lists.flat()), whole.reject);
}

async function commitGroup(workspace: Workspace, queue: Queue, group: Waiting[]): Promise<void> {
  try {
    const outcomes = await commitTogether(workspace, group);
    for (const [index, { resolve }] of group.entries()) resolve(outcomes[index]);
  } catch (error) {
    const outage = asOutage(error);
    if (outage) logger.warn({ err: error, workspace: workspace.name }, "a commit failed");
    const [only] = group.length === 1 ? group : [];
    if (only?.command.halves && isTooHeavy(error)) await commitInHalves(workspace, queue, only, only.command.halves());
    else if (outage || only) for (const { reject } of group) reject(outage ?? error);
    // One bad or heavy command must not fail its neighbours.
    else for (const one of group) await commitGroup(workspace, queue, [one]);
  }
}

async function drain(workspace: Workspace, queue: Queue): Promise<void> {
  // Chunks that are queued together then share a commit.
  if (queue.urgent.length === 0) await setImmediate();
  while (queue.urgent.length + queue.bulk.length > 0) {
    const gateBusy = performance.now() - queue.lastUrgentAt < GATE_IDLE_AFTER_MS;
    const bulk = queue.bulk.splice(0, gateBusy ? BULK_A_COMMIT.busy : BULK_A_COMMIT.idle);
    await commitGroup(workspace, queue, [...queue.urgent.splice(0, MOST_URGENT_A_COMMIT), ...bulk]);
    // Lets the replies go out, and requests that are already here join the next commit.
    await setImmediate();
  }
  queue.draining = undefined;
}

/** Queues a command, and resolves once its commit is on disk. */
export function submit<T>(workspace: Workspace, command: Command<T>): Promise<T | typeof STALE> {
  const queue = queues.get(workspace.logId) ?? { urgent: [], bulk: [], lastUrgentAt: Number.NEGATIVE_INFINITY };
  queues.set(workspace.logId, queue);
  const lane = queue[command.lane];
  if (lane.length >= MOST_WAITING) return Promise.reject(overloaded());
  if (lane === queue.urgent) queue.lastUrgentAt = performance.now();
  return new Promise((resolve, reject) => {
    lane.push({ command, time: pretendedTime(), resolve: resolve as Waiting["resolve"], reject });
    queue.draining ??= drain(workspace, queue);
  });
}

/** Resolves when every write accepted so far has ended. */
export async function writesSettled(): Promise<void> {
  await Promise.all([...queues.values()].map(({ draining }) => draining));
}

export const waitingWrites = (): number =>
  [...queues.values()].reduce((sum, { urgent, bulk }) => sum + urgent.length + bulk.length, 0);
