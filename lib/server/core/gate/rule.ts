import { setTimeout as sleep } from "node:timers/promises";
import type { Action } from "@/lib/domain/action";
import { ACTION_FULL } from "@/lib/domain/action-size";
import type { Draft, Key } from "@/lib/domain/envelope";
import { decide, type GateCommand } from "@/lib/domain/gate/decide";
import type { Refused, Ruling } from "@/lib/domain/gate/events";
import { needsOf } from "@/lib/domain/gate/needs";
import { lapses } from "@/lib/domain/gate/next";
import { refusalReply } from "@/lib/domain/gate/outcome";
import { toActionReply } from "@/lib/domain/gate/reply";
import type { Need } from "@/lib/domain/history/needs";
import type { Call as Counted } from "@/lib/domain/limits/buckets";
import type { Limit } from "@/lib/domain/limits/schema";
import type { Caller, Workspace } from "@/lib/server/platform/caller";
import { currentTime } from "@/lib/server/platform/clock";
import { notFound, Refusal, unknownOrRevoked } from "@/lib/server/platform/errors";
import { keysOf } from "@/lib/server/platform/keys";
import { logger } from "@/lib/server/platform/logger";
import type { ActionReply } from "@/sdk/src/contract";
import { judgeByLimits } from "../limits/reported";
import { loadActions } from "../log/read";
import { type Settings, STALE, withSettings } from "../log/settings";
import type { ThreadQuestion } from "../log/thread";
import type { Book } from "../write/book";
import { submit } from "../write/queue";
import { finishRevisits, hasNewRevisits } from "../write/revisit";
import { alertsAfter, likelyTotals, tripPauses } from "./limits";

export interface Prepared {
  key: Key;
  command(book: Book): GateCommand;
  /** Sees the action that was ruled on, once the ruling is on disk. */
  after?(action: Action, logged: Draft[]): unknown;
  /** The action's `keysAround`, if they are known before it is loaded. That saves a round trip. */
  around?: Key[];
  threads?: ThreadQuestion[];
  /** The call that limits will judge, if that is known before it is loaded. That saves a round trip too. */
  counted?: Counted;
  /** Its id was made just now, so the log has nothing of it to load. */
  isNew?: boolean;
  /** The traces that its events name. */
  traces?: Key[];
}

interface Answer {
  key: Key;
  asked: GateCommand["type"];
  refused?: Refused;
  action?: Action;
  logged: Draft[];
  alerts: Limit[];
  /** Absent if the action's details were too large to load under the lock. */
  reply?: ActionReply;
}

/** How long an answer is held back from a caller that loops on a refusal. */
const LOOP_PAUSE_MS = 250;
/** How long an answer waits for the findings of other actions to follow from its ruling. */
const REVISIT_WAIT_MS = 200;

function recordLapses(book: Book, key: Key): void {
  const action = book.action(key);
  for (const draft of action ? lapses(action, book.now) : []) book.append(draft);
}

/** A full action takes no more. A refusal stands all the same, only it is not logged. */
function withinRoom(book: Book, command: GateCommand, ruling: Ruling): Ruling {
  if (ruling.events.every(({ event }) => book.hasRoomFor(event) || isByPerson(command))) return ruling;
  return {
    events: [],
    key: command.key,
    refused: ruling.events.length === 1 && ruling.refused ? ruling.refused : ACTION_FULL,
  };
}

const isByPerson = ({ type }: GateCommand): boolean => type === "vote" || type === "edit";

function run(book: Book, settings: Settings, command: GateCommand): Answer {
  recordLapses(book, command.key);
  const { events, key, refused } = withinRoom(book, command, decide(book, command));
  for (const draft of events) book.append(draft);
  tripPauses(book, settings, events);
  // A check that frees a retry may leave the action under an approval that has already run out.
  recordLapses(book, key);
  const [action, entry] = [book.action(key), book.set.entries.get(key)];
  const reply = action && entry?.details === "all" ? toActionReply({ ...entry, action }, book.now) : undefined;
  const alerts = action && !refused ? alertsAfter(book, command, action) : [];
  return { key, asked: command.type, refused, action, reply, logged: events, alerts };
}

/** The action as it is stored, with no regard to deadlines. */
async function storedReply(caller: Caller, key: Key): Promise<ActionReply> {
  const [loaded] = await loadActions(caller, [key]);
  if (!loaded) throw notFound("action");
  return toActionReply(loaded, currentTime());
}

async function toRefusal(
  caller: Caller,
  { code, message, retryAfterMs, mover }: Refused,
  { key, asked, reply }: Answer,
): Promise<Refusal> {
  if (code === "not_found") return new Refusal(404, code, message);
  if (code === "own_request" || code === "not_in_group" || code === "forbidden") return new Refusal(403, code, message);
  const action = reply ?? (await storedReply(caller, key));
  const next = action.successor_id;
  const successor = next ? await storedReply(caller, keysOf(caller.workspace).id(next)) : undefined;
  return new Refusal(409, code, message, {
    ...refusalReply(action, { code, message }, asked === "propose"),
    successor,
    retry_after_ms: retryAfterMs,
    changed_by: mover?.by,
    changed_at: mover?.at,
  });
}

const gateClosed = (): Refusal =>
  new Refusal(
    503,
    "gate_closed",
    "The gate is closed after a restore, since it may have forgotten attempts. An admin must open it.",
  );

const briefly = (workspace: Workspace): Promise<unknown> =>
  Promise.race([finishRevisits(workspace), sleep(REVISIT_WAIT_MS, undefined, { ref: false })]);

/** The attempt is granted by now, so no failure here may keep the grant from its worker. */
const judgeAlerts = (workspace: Workspace, limits: Limit[], key: Key): Promise<unknown> =>
  judgeByLimits(workspace, limits, { actions: [key] }).catch((err) => logger.warn({ err }, "an alert was not raised"));

/** Prepares a command outside the lock, has the gate rule on it, and answers once the ruling is on disk. */
export async function rule(
  caller: Caller,
  prepare: (settings: Settings) => Prepared | Promise<Prepared>,
): Promise<ActionReply> {
  const { workspace } = caller;
  const keyIds = caller.kind === "key" ? [caller.id] : [];
  const answer = await withSettings(workspace, async (settings) => {
    const { key, command, around, threads, counted, traces, isNew, after } = await prepare(settings);
    let needs: Need[] = [];
    const outcome = await submit(workspace, {
      lane: "urgent",
      settingsVersion: settings.version,
      wants: {
        detailed: isNew ? [] : [key],
        traces,
        around,
        threads,
        keyIds,
        totals: counted && likelyTotals(settings, counted),
      },
      needs(book) {
        needs = needsOf(book, command(book));
        return needs;
      },
      run(book): Answer | Refusal | typeof STALE {
        if (!keyIds.every((id) => book.validKeyIds.includes(id))) return unknownOrRevoked();
        // A large bucket is counted over several commits, so that others' calls go between them.
        if (needs.some((need) => need.type === "total" && book.set.totals.isUnfinished(need))) return STALE;
        const ready = command(book);
        const closed = settings.values.gate_closed === true && (ready.type === "propose" || ready.type === "begin");
        return closed ? gateClosed() : run(book, settings, ready);
      },
    });
    if (outcome instanceof Refusal) throw outcome;
    if (outcome !== STALE && outcome.action) after?.(outcome.action, outcome.logged);
    return outcome;
  });
  const { key, refused, reply } = answer;
  if (hasNewRevisits(workspace)) await briefly(workspace);
  if (answer.alerts.length > 0) await judgeAlerts(workspace, answer.alerts, key);
  if (refused?.looping) await sleep(LOOP_PAUSE_MS);
  if (refused) throw await toRefusal(caller, refused, answer);
  return reply ?? storedReply(caller, key);
}
