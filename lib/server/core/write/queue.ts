import { setImmediate } from "node:timers/promises";
import type { Action } from "@/lib/domain/action";
import type { Time } from "@/lib/domain/envelope";
import type { Workspace } from "@/lib/server/platform/caller";
import { pretendedTime } from "@/lib/server/platform/clock";
import { logger } from "@/lib/server/platform/logger";
import { shared } from "@/lib/shared";
import { STALE } from "../log/settings";
import type { Book } from "./book";
import { asOutage, overloaded } from "./failures";
import { type Needs, transact } from "./transaction";

/** A prepared write. It shares a transaction with the others that are waiting, so `run` does no I/O. */
export interface Command<T> {
  /** The settings that it was prepared under. */
  settingsVersion: number;
  needs: Needs;
  run(book: Book): T;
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

const queues = shared("write queues", () => new Map<string, Queue>());

const gather = <T>(group: Waiting[], pick: (needs: Needs) => readonly T[] | undefined): T[] =>
  group.flatMap(({ command }) => pick(command.needs) ?? []);

function commitTogether(workspace: Workspace, group: Waiting[]): Promise<unknown[]> {
  const needs: Needs = {
    detailed: gather(group, ({ detailed }) => detailed),
    traces: gather(group, ({ traces }) => traces),
    probes: gather(group, ({ probes }) => probes),
    keyIds: [...new Set(gather(group, ({ keyIds }) => keyIds))],
    offers: gather(group, ({ offers }) => offers),
  };
  return transact(workspace, needs, async (book) => {
    // The gate must see the twins of what it rules on. Those that a command's own probe foresaw are here already.
    await book.set.loadAround(needs.detailed?.flatMap((key): Action | [] => book.action(key) ?? []) ?? []);
    const outcomes: unknown[] = [];
    for (const { command, time } of group) {
      book.setClock(time);
      outcomes.push(command.settingsVersion === book.settingsVersion ? command.run(book) : STALE);
      if (command.needs.offers) await book.rows.sendEvents();
    }
    return outcomes;
  });
}

async function commitGroup(workspace: Workspace, group: Waiting[]): Promise<void> {
  try {
    const outcomes = await commitTogether(workspace, group);
    for (const [index, { resolve }] of group.entries()) resolve(outcomes[index]);
  } catch (error) {
    const outage = asOutage(error);
    if (outage) logger.warn({ err: error, workspace: workspace.name }, "a commit failed");
    if (outage || group.length === 1) for (const { reject } of group) reject(outage ?? error);
    // One bad command must not fail its neighbours.
    else for (const one of group) await commitGroup(workspace, [one]);
  }
}

async function drain(workspace: Workspace, queue: Queue): Promise<void> {
  while (queue.urgent.length + queue.bulk.length > 0) {
    const gateBusy = performance.now() - queue.lastUrgentAt < GATE_IDLE_AFTER_MS;
    const bulk = queue.bulk.splice(0, gateBusy ? BULK_A_COMMIT.busy : BULK_A_COMMIT.idle);
    await commitGroup(workspace, [...queue.urgent.splice(0, MOST_URGENT_A_COMMIT), ...bulk]);
    // Lets the replies go out, and requests that are already here join the next commit.
    await setImmediate();
  }
  queue.draining = undefined;
}

/** Queues a command, and resolves once its commit is on disk. Those that offer events are bulk, and yield to the rest. */
export function submit<T>(workspace: Workspace, command: Command<T>): Promise<T | typeof STALE> {
  const queue = queues.get(workspace.logId) ?? { urgent: [], bulk: [], lastUrgentAt: Number.NEGATIVE_INFINITY };
  queues.set(workspace.logId, queue);
  const lane = command.needs.offers ? queue.bulk : queue.urgent;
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
