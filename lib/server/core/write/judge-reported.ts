import { isDeepStrictEqual } from "node:util";
import { logHeads } from "@/db/schema/log";
import { storeOf } from "@/db/store";
import { type Action, isRead } from "@/lib/domain/action";
import { seenOf, toldIn } from "@/lib/domain/call-seen";
import type { Catalogue } from "@/lib/domain/catalogue";
import { addTo, inBatches } from "@/lib/domain/collections";
import { type Draft, fieldsOf } from "@/lib/domain/envelope";
import { asOf, compareCalls, pickFacts, type RecordedCall } from "@/lib/domain/facts";
import { gateEvent } from "@/lib/domain/gate/events";
import { groundsOf } from "@/lib/domain/gate/propose";
import type { VerdictsRevisit } from "@/lib/domain/history/revisits";
import { threadQuestionOf } from "@/lib/domain/history/revisits";
import { bucketOf } from "@/lib/domain/limits/buckets";
import { applyRules } from "@/lib/domain/rules";
import type { Workspace } from "@/lib/server/platform/caller";
import type { JsonObject } from "@/sdk/src/contract";
import { countedAfter, totalsBefore } from "../limits/past";
import { catalogueAt, settingsOf } from "../log/settings";
import { readThread, type Thread, type ThreadAction, type ThreadQuestion } from "../log/thread";
import { submit } from "./queue";

// A reported call whose rules read more than its input is judged after it is stored, since its facts and its agent
// may come before or after it. Each verdict is an event, so neither a rebuild nor an erasure ever judges again.

type Judgement = Draft<"action.judged">;

const THREADS_AT_ONCE = 4;
const VERDICTS_A_COMMIT = 100;

/** It is judged by the catalogue that gave it its kind. */
const versionOf = ({ envelopes }: ThreadAction): number | undefined =>
  envelopes.map(fieldsOf).find(({ kind }) => kind !== undefined)?.catalogue_version;

const isReportedChange = ({ action }: ThreadAction): boolean => !action.gated && !isRead(action);

/** A thread as it was read for one catalogue. */
interface Hearing {
  workspace: Workspace;
  catalogue: Catalogue;
  calls: RecordedCall[];
  more: boolean;
}

async function judge(
  { workspace, catalogue, calls, more }: Hearing,
  one: ThreadAction,
  horizon: number,
): Promise<Judgement[]> {
  const { action, telling } = one;
  const tool = catalogue.find(action.tool ?? "", action.operation);
  const asked = one.layersOf(telling.asked);
  const [whole, shown] = [asked?.whole.input, asked?.shown.input];
  if (!tool?.looksBeyondInput || !asked || whole === undefined || shown === undefined) return [];

  const input = { whole, shown };
  const now = action.timed ? action.at : undefined;
  const others = calls.filter(({ key }) => key !== action.key);
  const moment = { at: now, position: action.position, seq: action.firstSeq };
  const facts = pickFacts(tool, { input, now }, asOf(others, moment), more);
  // What was left out or erased is no ground for a finding, nor for clearing one.
  if ([...facts.values()].some(({ status }) => status === "unknown")) return [];

  const limits = catalogue.limitsRead.filter(({ id }) => tool.totals.includes(id));
  const totals = await totalsBefore(workspace, limits, action);
  const call = seenOf(tool, action, input, toldIn(asked.shown, asked.whole as JsonObject), action.amount);
  const verdict = applyRules(tool, { input, call, agent: action.agent, now, facts, totals });
  const grounds = groundsOf({ ...verdict, version: catalogue.version });
  const ruled = {
    verdict: verdict.decision,
    policy_rule: verdict.rule,
    alert_rule: verdict.alert ? verdict.rule : undefined,
  };
  const fields = { ...grounds.fields, ...ruled, as_of: horizon };
  return [gateEvent(action, "action.judged", fields, { ...grounds.detail, reason: verdict.message })];
}

function isNews({ judgement }: Action, { event }: Judgement): boolean {
  if (!judgement) return true;
  const gist = ({ verdict, policy_rule, fact_seqs }: Judgement["event"]): unknown => [verdict, policy_rule, fact_seqs];
  return judgement.as_of <= event.as_of && !isDeepStrictEqual(gist(judgement), gist(event));
}

/** A thread's latest actions, or those that it had at an earlier event. */
type Stretch = Pick<ThreadQuestion, "by" | "key" | "upTo">;

function readFor(
  workspace: Workspace,
  { sources, judgedLater: judged }: Catalogue,
  { by, key, upTo }: Stretch,
): Promise<Thread> {
  return readThread(storeOf(workspace), workspace, { by, key, upTo, sources, judged });
}

/** One round of judging. `horizon` is the log's size when it began, so that a later round's verdict outranks it. */
class Round {
  readonly news: Judgement[] = [];
  /** The threads of calls whose totals have changed. */
  readonly counting = new Map<string, Stretch>();

  constructor(
    private readonly workspace: Workspace,
    private readonly inForce: Catalogue,
    private readonly horizon: number,
  ) {}

  async judgeThread(stretch: Stretch): Promise<Thread> {
    const { workspace, inForce } = this;
    const thread = await readFor(workspace, inForce, stretch);
    for (const version of new Set(thread.actions.filter(isReportedChange).flatMap((one) => versionOf(one) ?? []))) {
      const catalogue = version === inForce.version ? inForce : await catalogueAt(workspace, version);
      if (catalogue.judgedLater.length === 0) continue;
      const { actions, more } = catalogue === inForce ? thread : await readFor(workspace, catalogue, stretch);
      const calls = actions.map(({ call }) => call).sort(compareCalls);
      const hearing = { workspace, catalogue, calls, more: more || stretch.upTo !== undefined };
      for (const one of actions.filter((one) => isReportedChange(one) && versionOf(one) === version)) {
        this.news.push(...(await judge(hearing, one, this.horizon)).filter((draft) => isNews(one.action, draft)));
      }
    }
    return thread;
  }

  /** One reading covers all of a thread's revisits, unless the thread is too long to read at once. */
  async follow(revisits: VerdictsRevisit[]): Promise<void> {
    const [{ by, key }] = revisits as [VerdictsRevisit];
    const { actions, more } = await this.judgeThread({ by, key });
    for (const revisit of more ? revisits : []) await this.judgeThread(revisit);
    const from = Math.min(...revisits.map((revisit) => revisit.from));
    for (const { action } of actions) if (action.timed && action.lastSeq >= from) await this.noteCounting(action);
  }

  private async noteCounting(action: Action): Promise<void> {
    for (const limit of this.inForce.limitsRead) {
      const bucket = bucketOf(limit, action);
      for (const later of bucket ? await countedAfter(this.workspace, limit, bucket, action) : []) {
        const { conversationKey, traceKey } = later;
        const thread = threadQuestionOf({
          ...later,
          conversationKey: conversationKey ?? undefined,
          traceKey: traceKey ?? undefined,
        });
        this.counting.set(nameOf(thread), thread);
      }
    }
  }
}

const nameOf = ({ by, key }: Stretch): string => by + key;

function record(workspace: Workspace, drafts: Judgement[]): Promise<unknown> {
  return submit(workspace, {
    lane: "bulk",
    wants: { offers: drafts.map(({ event }) => event) },
    run(book) {
      for (const draft of drafts) {
        const action = book.action(draft.event.action_key);
        if (action && isNews(action, draft)) book.offer(draft);
      }
    },
  });
}

export async function judgeReported(workspace: Workspace, revisits: readonly VerdictsRevisit[]): Promise<void> {
  if (revisits.length === 0) return;
  const [{ catalogue }, [head]] = await Promise.all([
    settingsOf(workspace),
    storeOf(workspace).select({ size: logHeads.size }).from(logHeads),
  ]);
  const round = new Round(workspace, catalogue, head?.size ?? 0);
  const byThread = new Map<string, VerdictsRevisit[]>();
  for (const revisit of revisits) addTo(byThread, nameOf(revisit), revisit);
  for (const [threads] of inBatches([...byThread.values()], THREADS_AT_ONCE)) {
    await Promise.all(threads.map((ofThread) => round.follow(ofThread)));
  }
  for (const [name, thread] of round.counting) if (!byThread.has(name)) await round.judgeThread(thread);
  for (const [drafts] of inBatches(round.news, VERDICTS_A_COMMIT)) await record(workspace, drafts);
}
