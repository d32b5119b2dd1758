import type { Json, JsonObject } from "@/sdk/src/contract";
import { redact } from "@/sdk/src/redact/index";
import type { Catalogue } from "../catalogue";
import type { CatalogueTest, TestCall } from "../catalogue-schema";
import type { Key } from "../envelope";
import type { CallSeen } from "../rules";
import { toolName } from "../words";
import { type PastCall, Replay, type TrialDecision } from "./replay";

export interface TestResult {
  name: string;
  passed: boolean;
  decision: TrialDecision;
  rule: string | null;
  /** What went wrong, as a sentence. */
  problem?: string;
}

/** A Monday at noon, so that a test gives the same answer on any day. */
const DEFAULT_NOW = "2026-01-05T12:00:00.000Z";

const STATES = { succeeded: "succeeded", unknown: "maybe", failed: "nothing" } as const;

const asKey = (id: string | undefined): Key | undefined => id as Key | undefined;

type Told = TestCall & Partial<NonNullable<CatalogueTest["before"]>[number]>;

function pastCall(catalogue: Catalogue, told: Told, now: number, seq: number): PastCall {
  const { tool, operation, agent, input = {}, output, result = "succeeded", ago_s = 0, times: _, ...ids } = told;
  const { fields } = catalogue.find(tool, operation)?.entry ?? {};
  const at = now - ago_s * 1000;
  const time = new Date(at).toISOString();
  const call: CallSeen = { tool, operation, conversation_id: "test", ...ids, metadata: ids.metadata as JsonObject };
  return {
    tool,
    operation,
    agent,
    seq,
    gated: true,
    at: time,
    thread: asKey(call.conversation_id),
    input: { whole: input as Json, shown: redact(input as Json, "input", fields).shown },
    told: { whole: call, shown: call },
    keys: {
      customerKey: asKey(call.customer_id),
      conversationKey: asKey(call.conversation_id),
      tenantKey: asKey(call.tenant_id),
    },
    end: {
      seq,
      state: STATES[result],
      at: time,
      output: output === undefined ? undefined : redact(output as Json, "output", fields),
    },
    share: { at },
  };
}

function run(
  catalogue: Catalogue,
  { name, now = DEFAULT_NOW, before = [], call, expect, rule }: CatalogueTest,
): TestResult {
  // A test's values are its author's own, so the rules may see all of them.
  const replay = new Replay(catalogue, (id) => id as Key, { seesOriginals: true });
  const { agent, customer_id, tenant_id, conversation_id = "test" } = call;
  const earlier = before
    .toSorted((a, b) => (b.ago_s ?? 0) - (a.ago_s ?? 0))
    .flatMap((one) => Array<Told>(one.times ?? 1).fill({ agent, customer_id, tenant_id, conversation_id, ...one }));
  for (const [seq, one] of earlier.entries()) replay.add(pastCall(catalogue, one, Date.parse(now), seq));

  const judged = replay.judge(pastCall(catalogue, call, Date.parse(now), earlier.length));
  const result = { name, decision: judged.decision, rule: judged.rule ?? null };
  const unlisted = [call, ...before].find(({ tool, operation }) => !catalogue.find(tool, operation));
  if (unlisted && (unlisted !== call || expect !== "approval_required"))
    return { ...result, passed: false, problem: `${toolName(unlisted)} is not in the catalogue.` };
  if (judged.decision === expect && (rule === undefined || rule === result.rule)) return { ...result, passed: true };
  const by = (id: string | null | undefined): string => (id ? ` by "${id}"` : "");
  const why = judged.verdict?.cause === "rule_failed" ? ` ${judged.verdict.message}` : "";
  const problem = `Expected ${expect}${by(rule)}, but got ${judged.decision}${by(judged.rule) || " by the review mode"}.${why}`;
  return { ...result, passed: false, problem };
}

/** Runs a catalogue's own tests, one at each step, with no server or database. */
export function* runTests(catalogue: Catalogue): Generator<TestResult> {
  for (const test of catalogue.source.tests ?? []) yield run(catalogue, test);
}
