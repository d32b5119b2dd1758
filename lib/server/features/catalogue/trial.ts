import { and, eq, gte, lt, min } from "drizzle-orm";
import type { z } from "zod";
import { actions, conversations, traces } from "@/db/schema/read";
import { storeOf } from "@/db/store";
import type { Action } from "@/lib/domain/action";
import type { Catalogue } from "@/lib/domain/catalogue";
import { fieldsOf } from "@/lib/domain/envelope";
import { type Telling, tellingOf } from "@/lib/domain/telling";
import { pastCallOf, whatBecameOf } from "@/lib/domain/trial/recorded";
import { type Judged, type PastCall, Replay } from "@/lib/domain/trial/replay";
import { type Trial, TrialReport } from "@/lib/domain/trial/report";
import { formatCount, toolName } from "@/lib/domain/words";
import { authorize, type Caller, type Workspace } from "@/lib/server/platform/caller";
import { instantsOf } from "@/lib/server/platform/conditions";
import { invalid, Refusal } from "@/lib/server/platform/errors";
import { spanSchema } from "@/lib/server/platform/filters";
import { keysOf } from "@/lib/server/platform/keys";
import { Pace } from "@/lib/server/platform/pace";
import { shared } from "@/lib/shared";
import { catalogueInForce } from "./catalogue";
import { ahead, layersOf, type Recorded, recordedIn, type Stretch } from "./history";
import { validCatalogue } from "./valid";

export interface TrialOptions extends z.infer<typeof spanSchema> {
  /** Gives each action's decision too. */
  items?: boolean;
  /** Reports on only some of the actions. The others still count towards totals. */
  only?(judged: Judged, action: Action): boolean;
}

const MOST_ITEMS = 200_000;
const MOST_BYTES_LOADED = 1024 * 1024;

/** The earliest time that can bear on an action from `from` on: by a limit's window, or as a fact of its thread. */
async function leadIn(workspace: Workspace, catalogue: Catalogue, from: Date, to: Date): Promise<Date> {
  const starts = catalogue.limits.map(({ within_s }) => from.getTime() - within_s * 1000);
  if (catalogue.entries.some(({ facts }) => facts)) {
    const during = and(gte(actions.at, from), lt(actions.at, to));
    const [row] = await storeOf(workspace)
      .select({ conversation: min(conversations.at), trace: min(traces.at) })
      .from(actions)
      .leftJoin(conversations, eq(conversations.key, actions.conversationKey))
      .leftJoin(traces, eq(traces.key, actions.traceKey))
      .where(during);
    starts.push(...[row?.conversation, row?.trace].flatMap((at) => at?.getTime() ?? []));
  }
  return new Date(Math.min(from.getTime(), ...starts));
}

type Opened = { recorded: Recorded; open(isChange: boolean): PastCall };

/** Each action with its payloads, in batches of a bounded size. */
async function* withPayloads(
  workspace: Workspace,
  stretch: Stretch,
  replay: Replay,
  pace: Pace,
): AsyncGenerator<Opened[]> {
  let batch: { recorded: Recorded; telling: Telling; answer?: Telling["answered"] }[] = [];
  let bytes = 0;
  async function load(): Promise<Opened[]> {
    const taken = batch;
    [batch, bytes] = [[], 0];
    const envelopes = taken.flatMap(({ telling: { asked }, answer }) => (answer ? [asked, answer] : asked));
    const layers = await layersOf(workspace, envelopes);
    return taken.map(({ telling, answer, recorded }) => ({
      recorded,
      open: (isChange) =>
        pastCallOf(recorded.action, telling, layers(telling.asked), answer ? layers(answer) : null, isChange),
    }));
  }
  for await (const page of ahead(recordedIn(workspace, stretch, pace))) {
    for (const recorded of page) {
      const { tool = "", operation } = recorded.action;
      const telling = tellingOf(recorded.envelopes);
      const answer = replay.needs({ tool, operation }) === "output" ? telling.answered : undefined;
      const { input_bytes = 0, output_bytes = 0 } = fieldsOf(telling.asked);
      batch.push({ recorded, telling, answer });
      bytes += input_bytes + Math.max(output_bytes, answer?.output_bytes ?? 0);
      if (bytes > MOST_BYTES_LOADED) yield load();
    }
    if (batch.length > 0) yield load();
  }
}

async function replayed(caller: Caller, catalogue: Catalogue, options: TrialOptions): Promise<Trial> {
  const { workspace } = caller;
  const { since = 0, before = "9999-01-01" } = instantsOf(options);
  const [from, to] = [new Date(since), new Date(before)];
  if (from >= to) throw invalid("from must come before to.");

  const replay = new Replay(catalogue, keysOf(workspace).id, { inForce: await catalogueInForce(caller) });
  const report = new TrialReport(catalogue, options.items ?? false);
  const pace = new Pace();
  const start = options.from ? await leadIn(workspace, catalogue, from, to) : from;
  const stretch: Stretch = { from: start, to, wants: (call) => replay.needs(call) !== "nothing" };
  const [first, end] = [from.toISOString(), to.toISOString()];
  for await (const batch of ahead(withPayloads(workspace, stretch, replay, pace))) {
    for (const { recorded, open } of batch) {
      const { id, label, action, envelopes } = recorded;
      const isChange = catalogue.find(action.tool ?? "", action.operation)?.entry.kind !== "read";
      const past = open(isChange);
      if (isChange && action.at >= first && action.at < end) {
        const judged = replay.judge(past);
        if (options.only?.(judged, action) ?? true)
          report.add({ id, label, was: whatBecameOf(action, envelopes) }, toolName(past), judged);
      }
      replay.add(past);
      if (pace.isDue()) await pace.rest();
    }
    if (options.items && report.trial.actions > MOST_ITEMS)
      throw new Refusal(
        413,
        "too_large",
        `A trial lists at most ${formatCount(MOST_ITEMS)} actions. Try a shorter period.`,
      );
  }
  return report.trial;
}

const MOST_WAITING = 4;
const queues = shared("trials", () => new Map<number, { waiting: number; last: Promise<unknown> }>());

/** One trial of a workspace at a time, so that they cannot take all of the node's connections. */
async function inTurn<T>({ id }: Workspace, work: () => Promise<T>): Promise<T> {
  const queue = queues.get(id) ?? { waiting: 0, last: Promise.resolve() };
  if (queue.waiting >= MOST_WAITING) throw new Refusal(429, "busy", "Other trials are running. Try again in a moment.");
  queues.set(id, queue);
  queue.waiting += 1;
  const done = queue.last.then(work);
  queue.last = done.catch(() => {});
  try {
    return await done;
  } finally {
    if (--queue.waiting === 0) queues.delete(id);
  }
}

/** What a catalogue would have made of the recorded actions. It stores nothing. */
export async function tryCatalogue(caller: Caller, source: unknown, options: TrialOptions = {}): Promise<Trial> {
  authorize(caller, "tools:manage");
  const [issue] = spanSchema.safeParse(options).error?.issues ?? [];
  if (issue) throw invalid(`${issue.path.join(".")} ${issue.message}.`);
  const catalogue = await validCatalogue(source);
  return inTurn(caller.workspace, () => replayed(caller, catalogue, options));
}

/** What the catalogue in force makes of the past. It tries no rule of the caller's own, so any member may ask. */
export async function tryRulesInForce(caller: Caller, options: TrialOptions): Promise<Trial & { version: number }> {
  authorize(caller, "log:read");
  const catalogue = await catalogueInForce(caller);
  const trial = await inTurn(caller.workspace, () => replayed(caller, catalogue, options));
  return { ...trial, version: catalogue.version };
}
