import { LRUCache } from "lru-cache";
import type { Agent, Decision, Money, Result } from "@/sdk/src/contract";
import { markedClasses, type Redacted } from "@/sdk/src/redact/index";
import type { Catalogue, Tool } from "../catalogue";
import type { Key } from "../envelope";
import { compareCalls, type EarlierCall, isSourceOf, type PickedFacts, pickFacts } from "../facts";
import type { Call, Share } from "../limits/buckets";
import { decisionOf, holding, type Standing, totalsForRules } from "../limits/judge";
import { Tally } from "../limits/tally";
import { applyRules, type CallSeen, type Verdict } from "../rules";

/** A call as it was recorded, or as a catalogue's test tells it. */
export interface PastCall {
  tool: string;
  operation?: string;
  gated: boolean;
  /** Its conversation or, without one, its trace. */
  thread?: Key;
  /** When it was proposed, if a time was recorded. */
  at?: string;
  position?: number;
  agent?: Agent;
  input?: Redacted;
  /** What was said of it besides its input, by its agent or by the catalogue of its day. */
  told: Redacted<CallSeen>;
  /** Its detail is gone, so what `told` lacks is not known to have been missing. */
  isErased?: boolean;
  keys: Pick<Call, "targetKey" | "customerKey" | "conversationKey" | "tenantKey">;
  /** How it ended. */
  end: Pick<EarlierCall, "seq" | "state" | "at" | "position" | "output" | "gone">;
  /** About how much memory its output takes. */
  outputBytes?: number;
  /** What it adds to totals, if it is a change. */
  share?: Share;
}

export type TrialDecision = Decision | "not_judged";

export interface Judged {
  tool?: Tool;
  decision: TrialDecision;
  /** The id of the rule or limit that decided. */
  rule?: string;
  /** Undefined if the rules need what a trial may not see. */
  verdict?: Verdict;
  /** The rule at which they stopped. */
  stoppedAt?: string;
  standings: Standing[];
  /** What it was for, or came to. */
  amount?: Money;
}

interface Described {
  call: Call;
  seen: Redacted<CallSeen>;
  /** The draft works its target or amount out of a masked value, in a way that the record does not hold. */
  isHidden: boolean;
}

interface Thread {
  calls: (EarlierCall & { began?: number })[];
  bytes: number;
  /** Older calls were let go. */
  more: boolean;
}

const MOST_CALLS_A_THREAD = 2000;
const MOST_BYTES_A_THREAD = 8 * 1024 * 1024;
const MOST_BYTES = 32 * 1024 * 1024;
const BYTES_A_CALL = 200;

const STRICTNESS: Record<Decision, number> = { approved: 0, approval_required: 1, denied: 2 };

const describers = ({ entry }: Tool): string => JSON.stringify([entry.target, entry.customer, entry.amount]);

/** A masked id shares a bucket with its like only, so that no draft can find it by naming guesses as its targets. */
const apartIfMasked = (key: Key | undefined, shown: string | undefined): Key | undefined =>
  key && shown && (shown === "(masked)" || (shown.includes("[") && markedClasses(shown).length > 0))
    ? (`masked ${key}` as Key)
    : key;

/** A trial sees less than the gate. Where it cannot work a target or an amount out, those that `inForce` recorded may do. */
type Sight = { seesOriginals: true; inForce?: undefined } | { seesOriginals?: false; inForce: Catalogue };

/** Judges calls as the gate would have, by one catalogue. Give it each call in order: first `judge`, then `add`. */
export class Replay {
  private readonly tally: Tally;
  private readonly sources: { from: string[] };
  private readonly forgotten = new Set<Key>();
  private readonly threads = new LRUCache<Key, Thread>({
    maxSize: MOST_BYTES,
    dispose: (_, key, reason) => reason === "evict" && this.forgotten.add(key),
  });

  constructor(
    private readonly catalogue: Catalogue,
    private readonly keyOf: (id: string) => Key,
    private readonly sight: Sight,
  ) {
    this.tally = new Tally(catalogue.limits);
    const facts = catalogue.entries.flatMap((entry) => Object.values(entry.facts ?? {}));
    this.sources = { from: [...new Set(facts.flatMap(({ from }) => from))] };
  }

  /** Whether calls of this tool bear on any decision, and whether their outputs do. */
  needs(call: { tool: string; operation?: string }): "nothing" | "input" | "output" {
    const tool = this.catalogue.find(call.tool, call.operation);
    if (isSourceOf(this.sources, call)) return "output";
    if (tool?.entry.kind === "read") return "nothing";
    return tool?.learnsFromOutput ? "output" : "input";
  }

  private describe(past: PastCall, tool: Tool | undefined, output?: Redacted): Described {
    const { input, told } = past;
    const seen = { whole: { ...told.whole }, shown: { ...told.shown } };
    const keys = { ...past.keys };
    const peeks =
      !this.sight.seesOriginals && tool !== undefined && input !== undefined && tool.peeks({ input, output });
    if (tool && input && !peeks) {
      const whole = { input: input.whole, output: output?.whole };
      const shown = { input: input.shown, output: output?.shown };
      const learn = (name: "target" | "customer_id", key: "targetKey" | "customerKey", of: Tool["target"]): void => {
        const value = of(whole);
        seen.whole[name] = value;
        seen.shown[name] = value && (of(shown) ?? "(masked)");
        keys[key] = value === undefined ? undefined : this.keyOf(value);
      };
      // At the gate only the input may say what is acted on, and for how much.
      if (tool.entry.target && (past.gated || tool.target(whole))) learn("target", "targetKey", tool.target);
      const named = tool.customer(whole);
      if (named && [undefined, this.keyOf(named)].includes(keys.customerKey))
        learn("customer_id", "customerKey", tool.customer);
      if (tool.entry.amount)
        seen.whole.amount = seen.shown.amount = tool.amount(whole) ?? (past.gated ? undefined : told.whole.amount);
    }
    const recordedBy = peeks ? this.sight.inForce?.find(past.tool, past.operation) : undefined;
    const call: Call = {
      ...keys,
      targetKey: apartIfMasked(keys.targetKey, seen.shown.target),
      customerKey: apartIfMasked(keys.customerKey, seen.shown.customer_id),
      tool: past.tool,
      operation: past.operation,
      kind: tool?.entry.kind,
      agent: past.agent,
      amount: seen.whole.amount,
    };
    return { call, seen, isHidden: peeks && (!recordedBy || describers(recordedBy) !== describers(tool)) };
  }

  /** The facts of the call's moment: a result that came later is left out, and a change then under way is running. */
  private factsOf(past: PastCall, tool: Tool): PickedFacts {
    const thread = past.thread && this.threads.get(past.thread);
    const calls = thread ? thread.calls : [];
    const { at, position } = past;
    const hadEnded = (call: EarlierCall): boolean => {
      if (at !== undefined) return call.at === undefined || call.at <= at;
      return call.at === undefined && (position === undefined || (call.position ?? 0) <= position);
    };
    const ended = calls.findLastIndex((call) => call.state !== "running" && hadEnded(call)) + 1;
    const running = calls
      .slice(ended)
      .filter(({ began }) => at === undefined || (began !== undefined && began <= Date.parse(at)))
      .map((call): EarlierCall => ({ ...call, state: "running" }));
    const earlier = ended === calls.length ? calls : [...calls.slice(0, ended), ...running];
    const more = thread ? thread.more : past.thread !== undefined && this.forgotten.has(past.thread);
    return pickFacts(tool, { input: past.input, now: at }, earlier, more);
  }

  judge(past: PastCall): Judged {
    const tool = this.catalogue.find(past.tool, past.operation);
    const { call, seen, isHidden } = this.describe(past, tool);
    if (isHidden) return { tool, decision: "not_judged", standings: [] };
    const standings = this.tally.standings(call, past.at === undefined ? undefined : Date.parse(past.at));
    const verdict = applyRules(tool, {
      input: past.input,
      call: past.isErased ? undefined : seen,
      agent: past.agent,
      now: past.at,
      facts: tool && tool.facts.length > 0 ? this.factsOf(past, tool) : undefined,
      totals: totalsForRules(standings),
    });
    const amount = call.amount ?? past.share?.amount;
    const [limit] = holding(standings);
    const byLimit = limit && { decision: decisionOf(limit), rule: limit.limit.id };
    if (verdict.unseenBy !== undefined && !this.sight.seesOriginals) {
      const sure = byLimit?.decision === "denied" ? byLimit : undefined;
      return {
        tool,
        standings,
        amount,
        stoppedAt: verdict.unseenBy,
        decision: "not_judged",
        rule: verdict.unseenBy,
        ...sure,
      };
    }
    const isStricter = byLimit && STRICTNESS[byLimit.decision] > STRICTNESS[verdict.decision];
    const { decision, rule } = isStricter ? byLimit : verdict;
    return { tool, standings, amount, verdict, decision, rule };
  }

  private errorIn({ input, end: { output } }: PastCall, tool: Tool): Result | undefined {
    if (!output || !tool.entry.error_when) return undefined;
    const peeks = !this.sight.seesOriginals && tool.peeksForError({ input, output });
    return peeks ? undefined : tool.errorIn({ input: input?.whole, output: output.whole });
  }

  /** It counts as it was recorded, whatever this catalogue would have made of it. */
  add(past: PastCall): void {
    const tool = this.catalogue.find(past.tool, past.operation);
    const { output, state } = past.end;
    const error = state === "succeeded" && tool ? this.errorIn(past, tool) : undefined;
    if (state === "nothing" || error === "rejected") return;
    const { call } = this.describe(past, tool, state === "succeeded" && tool?.learnsFromOutput ? output : undefined);
    const isChange = call.kind !== "read" && (past.gated || tool !== undefined);
    if (isChange && past.share) this.tally.add(call, { at: past.share.at, amount: past.share.amount ?? call.amount });

    const isSource = isSourceOf(this.sources, past);
    if (!past.thread || !(isSource || (isChange && call.targetKey && this.sources.from.length > 0))) return;
    const { tool: name, operation } = past;
    const earlier = {
      ...past.end,
      tool: name,
      operation,
      kind: call.kind,
      targetKey: call.targetKey,
      began: past.share?.at,
    };
    if (error) earlier.state = "maybe";
    if (!isSource) earlier.output = undefined;
    this.remember(past.thread, earlier, BYTES_A_CALL + (isSource ? (past.outputBytes ?? 0) : 0));
  }

  private remember(key: Key, call: Thread["calls"][number], bytes: number): void {
    let thread = this.threads.get(key) ?? { calls: [], bytes: 0, more: this.forgotten.has(key) };
    if (thread.calls.length >= MOST_CALLS_A_THREAD || thread.bytes > MOST_BYTES_A_THREAD) {
      const calls = thread.calls.slice(Math.ceil(thread.calls.length / 2));
      thread = { calls, bytes: thread.bytes / 2, more: true };
    }
    thread.calls.splice(thread.calls.findLastIndex((other) => compareCalls(other, call) <= 0) + 1, 0, call);
    // A new object, since the cache weighs a value only once.
    this.threads.set(key, { ...thread, bytes: thread.bytes + bytes }, { size: Math.ceil(thread.bytes + bytes) });
  }
}
