import { isDeepStrictEqual } from "node:util";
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
import { applyRules } from "@/lib/domain/rules";
import type { Workspace } from "@/lib/server/platform/caller";
import type { JsonObject } from "@/sdk/src/contract";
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

function judge(
  catalogue: Catalogue,
  one: ThreadAction,
  calls: RecordedCall[],
  more: boolean,
  horizon: number,
): Judgement[] {
  const { action, telling } = one;
  const tool = catalogue.find(action.tool ?? "", action.operation);
  const asked = one.layersOf(telling.asked);
  const [whole, shown] = [asked?.whole.input, asked?.shown.input];
  if (!tool?.looksBeyondInput || tool.totals.length > 0 || !asked || whole === undefined || shown === undefined)
    return [];

  const input = { whole, shown };
  const now = action.timed ? action.at : undefined;
  const others = calls.filter(({ key }) => key !== action.key);
  const moment = { at: now, position: action.position, seq: action.firstSeq };
  const facts = pickFacts(tool, { input, now }, asOf(others, moment), more);
  // What was left out or erased is no ground for a finding, nor for clearing one.
  if ([...facts.values()].some(({ status }) => status === "unknown")) return [];

  const told = toldIn(asked.shown, asked.whole as JsonObject);
  const call = seenOf(tool, action, input, told, action.amount);
  const verdict = applyRules(tool, { input, call, agent: action.agent, now, facts });
  const grounds = groundsOf({ ...verdict, version: catalogue.version });
  const fields = {
    ...grounds.fields,
    alert_rule: verdict.alert ? verdict.rule : undefined,
    verdict: verdict.decision,
    policy_rule: verdict.rule,
    as_of: horizon,
  };
  return [gateEvent(action, "action.judged", fields, { ...grounds.detail, reason: verdict.message })];
}

function isNews({ judgement }: Action, { event }: Judgement): boolean {
  if (!judgement) return true;
  const gist = ({ verdict, policy_rule, fact_seqs }: Judgement["event"]): unknown => [verdict, policy_rule, fact_seqs];
  return judgement.as_of <= event.as_of && !isDeepStrictEqual(gist(judgement), gist(event));
}

/** A thread's latest actions, or those that it had at an earlier event. */
type Stretch = Pick<ThreadQuestion, "by" | "key" | "upTo">;

async function readFor(workspace: Workspace, catalogue: Catalogue, { by, key, upTo }: Stretch): Promise<Thread> {
  const { sources, judgedLater: judged } = catalogue;
  return readThread(storeOf(workspace), workspace, { by, key, upTo, sources, judged });
}

async function judgeThread(
  workspace: Workspace,
  inForce: Catalogue,
  revisit: Stretch,
): Promise<{ news: Judgement[]; more: boolean }> {
  const latest = await readFor(workspace, inForce, revisit);
  const news: Judgement[] = [];
  for (const version of new Set(latest.actions.filter(isReportedChange).map(versionOf))) {
    if (version === undefined) continue;
    const catalogue = version === inForce.version ? inForce : await catalogueAt(workspace, version);
    if (catalogue.judgedLater.length === 0) continue;
    const { actions, more } = catalogue === inForce ? latest : await readFor(workspace, catalogue, revisit);
    const horizon = Math.max(...actions.map(({ action }) => action.lastSeq));
    const calls = actions.map(({ call }) => call).sort(compareCalls);
    for (const one of actions.filter((one) => isReportedChange(one) && versionOf(one) === version)) {
      news.push(
        ...judge(catalogue, one, calls, more || revisit.upTo !== undefined, horizon).filter((draft) =>
          isNews(one.action, draft),
        ),
      );
    }
  }
  return { news, more: latest.more };
}

/** One reading covers all of a thread's revisits, unless the thread is too long to read at once. */
async function judgeAll(workspace: Workspace, inForce: Catalogue, revisits: VerdictsRevisit[]): Promise<Judgement[]> {
  const [{ by, key }] = revisits as [VerdictsRevisit];
  const { news, more } = await judgeThread(workspace, inForce, { by, key });
  for (const revisit of more ? revisits : []) news.push(...(await judgeThread(workspace, inForce, revisit)).news);
  return news;
}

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
  const { catalogue } = await settingsOf(workspace);
  const byThread = new Map<string, VerdictsRevisit[]>();
  for (const revisit of revisits) addTo(byThread, revisit.by + revisit.key, revisit);
  const news: Judgement[] = [];
  for (const [threads] of inBatches([...byThread.values()], THREADS_AT_ONCE)) {
    news.push(...(await Promise.all(threads.map((ofThread) => judgeAll(workspace, catalogue, ofThread)))).flat());
  }
  for (const [drafts] of inBatches(news, VERDICTS_A_COMMIT)) await record(workspace, drafts);
}
