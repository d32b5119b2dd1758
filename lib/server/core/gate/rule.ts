import type { Action } from "@/lib/domain/action";
import type { Key } from "@/lib/domain/envelope";
import { decide, type GateCommand } from "@/lib/domain/gate/decide";
import type { Refused } from "@/lib/domain/gate/events";
import { lapses } from "@/lib/domain/gate/next";
import { toActionReply } from "@/lib/domain/gate/reply";
import type { Caller } from "@/lib/server/platform/caller";
import { currentTime } from "@/lib/server/platform/clock";
import { notFound, Refusal, unknownOrRevoked } from "@/lib/server/platform/errors";
import { keysOf } from "@/lib/server/platform/keys";
import type { ActionReply } from "@/sdk/src/contract";
import { loadActions } from "../log/read";
import { type Settings, STALE, withSettings } from "../log/settings";
import type { Book } from "../write/book";
import type { Probe } from "../write/neighbours";
import { submit } from "../write/queue";

export interface Prepared {
  key: Key;
  command(book: Book): GateCommand;
  /** Sees the action that was ruled on, once the ruling is on disk. */
  after?(action: Action): unknown;
  /** Where a new action will stand, which the log cannot say yet, or where a known one stood, which saves a round trip. */
  probe?: Probe;
  /** The traces that its events name. */
  traces?: Key[];
}

interface Answer {
  key: Key;
  refused?: Refused;
  action?: Action;
  reply?: ActionReply;
}

function run(book: Book, command: GateCommand): Answer {
  const lapse = (key: Key): void => {
    const action = book.action(key);
    for (const draft of action ? lapses(action, book.now) : []) book.append(draft);
  };
  lapse(command.key);
  const { events, key, refused } = decide(book, command);
  for (const draft of events) book.append(draft);
  // A check that frees a retry may leave the action under an approval that has already run out.
  lapse(key);
  const [action, entry] = [book.action(key), book.set.entries.get(key)];
  const reply = action && entry?.detailed ? toActionReply({ ...entry, action }, book.now) : undefined;
  return { key, refused, action, reply };
}

/** The action as it is stored, with no regard to deadlines. */
async function storedReply(caller: Caller, key: Key): Promise<ActionReply> {
  const [loaded] = await loadActions(caller, [key]);
  if (!loaded) throw notFound("action");
  return toActionReply(loaded, currentTime());
}

async function toRefusal(
  caller: Caller,
  { code, message, retryAfterMs }: Refused,
  action?: ActionReply,
): Promise<Refusal> {
  if (code === "not_found") return new Refusal(404, code, message);
  if (code === "own_request") return new Refusal(403, code, message);
  const next = action?.successor_id;
  const successor = next ? await storedReply(caller, keysOf(caller.workspace).id(next)) : undefined;
  return new Refusal(409, code, message, { action, successor, retry_after_ms: retryAfterMs });
}

const gateClosed = (): Refusal =>
  new Refusal(
    503,
    "gate_closed",
    "The gate is closed after a restore, since it may have forgotten attempts. An admin must open it.",
  );

/** Prepares a command outside the lock, has the gate rule on it, and answers once the ruling is on disk. */
export async function rule(
  caller: Caller,
  prepare: (settings: Settings) => Prepared | Promise<Prepared>,
): Promise<ActionReply> {
  const { workspace } = caller;
  const keyIds = caller.kind === "key" ? [caller.id] : [];
  const { key, refused, reply } = await withSettings(workspace, async (settings) => {
    const { key, command, probe, traces, after } = await prepare(settings);
    const answer = await submit(workspace, {
      settingsVersion: settings.version,
      needs: { detailed: [key], traces, probes: probe && [probe], keyIds },
      run(book): Answer | Refusal {
        if (!keyIds.every((id) => book.validKeyIds.includes(id))) return unknownOrRevoked();
        const ready = command(book);
        const closed = settings.values.gate_closed === true && (ready.type === "propose" || ready.type === "begin");
        return closed ? gateClosed() : run(book, ready);
      },
    });
    if (answer instanceof Refusal) throw answer;
    if (answer !== STALE && answer.action) after?.(answer.action);
    return answer;
  });
  if (refused) throw await toRefusal(caller, refused, reply);
  return reply ?? storedReply(caller, key);
}
