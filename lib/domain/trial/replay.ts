import { LRUCache } from "lru-cache";
import type { Agent, Decision, Money, Result } from "@/sdk/src/contract";
import { markedClasses, type Redacted } from "@/sdk/src/redact/index";
import type { Catalogue, Tool } from "../catalogue";
import type { Key } from "../envelope";
import {
  asOf,
  type BegunCall,
  compareCalls,
  type EarlierCall,
  isSourceOf,
  type PickedFacts,
  pickFacts,
} from "../facts";
import type { Call, Share } from "../limits/buckets";
import { decisionOf, holding, type Standing, totalsForRules } from "../limits/judge";
import { Tally } from "../limits/tally";
import { withLimits } from "../limits/verdict";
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
  /** Of its first event. */
  seq: number;
  agent?: Agent;
  input?: Redacted;
  /** What was said of it besides its input, by its agent or by the catalogue of its day. */
  told: Redacted<CallSeen>;
  /** Its detail is gone, so what `told` lacks is not known to have been missing. */
  isErased?: boolean;
  keys: Pick<Call, "targetKey" | "customerKey" | "conversationKey" | "tenantKey">;
  /** How it ended. */
  end: Pick<EarlierCall, "seq" | "state" | "at" | "position" | "output" | "gone">;
  /** The size of its output as JSON. */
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
  past: PastCall;
  call: Call;
  seen: Redacted<CallSeen>;
  /** The draft works its target or amount out of a masked value, in a way that the record does not hold. */
  isHidden: boolean;
}

interface Thread {
  calls: BegunCall[];
  bytes: number;
  /** Older calls were let go. */
  more: boolean;
}

const MOST_CALLS_A_THREAD = 2000;
// Of memory. An output is held parsed, and twice if anything in it is masked.
const MOST_BYTES_A_THREAD = 16 * 1024 * 1024;
const MOST_BYTES = 64 * 1024 * 1024;
const BYTES_A_CALL = 600;
const BYTES_A_BYTE_OF_OUTPUT = 4;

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
  private lastJudged?: Described;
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

  /** What the catalogue makes of the call's payloads, or else what was recorded. */
  private describe(past: PastCall, tool: Tool | undefined, output?: Redacted): Described {
    const { input, told, gated } = past;
    const seen = { whole: { ...told.whole }, shown: { ...told.shown } };
    let { targetKey, customerKey } = past.keys;
    const peeks = tool && input && !this.sight.seesOriginals && tool.peeks({ input, output });
    if (tool && input && !peeks) {
      const whole = { input: input.whole, output: output?.whole };
      const shown = { input: input.shown, output: output?.shown };
      // At the gate only the input may say what is acted on, and for how much.
      const target = tool.target(whole);
      if (tool.entry.target && (gated || target)) {
        seen.whole.target = target;
        seen.shown.target = target && (tool.target(shown) ?? "(masked)");
        targetKey = target === undefined ? undefined : this.keyOf(target);
      }
      if (tool.entry.amount) {
        seen.whole.amount = tool.amount(whole) ?? (gated ? undefined : told.whole.amount);
        seen.shown.amount = seen.whole.amount;
      }
      // The agent's own word comes first. Where the record copied the customer from a field, that has the original.
      const customer = tool.customer(whole);
      const isCopied = (id: string): boolean =>
        !tool.computed.includes("customer_id") && this.keyOf(id) === customerKey;
      if (customer && (customerKey === undefined || isCopied(customer))) {
        seen.whole.customer_id = customer;
        seen.shown.customer_id = tool.customer(shown) ?? "(masked)";
        customerKey ??= this.keyOf(customer);
      }
    }
    const call: Call = {
      tool: past.tool,
      operation: past.operation,
      kind: tool?.entry.kind,
      agent: past.agent,
      amount: seen.whole.amount,
      targetKey: apartIfMasked(targetKey, seen.shown.target),
      customerKey: apartIfMasked(customerKey, seen.shown.customer_id),
      conversationKey: past.keys.conversationKey,
      tenantKey: past.keys.tenantKey,
    };
    if (!peeks) return { past, call, seen, isHidden: false };
    const recordedBy = this.sight.inForce?.find(past.tool, past.operation);
    return { past, call, seen, isHidden: !recordedBy || describers(recordedBy) !== describers(tool) };
  }

  private factsOf({ thread: key, at, position, seq, input }: PastCall, tool: Tool): PickedFacts {
    const { calls = [], more = key !== undefined && this.forgotten.has(key) } = (key && this.threads.get(key)) ?? {};
    return pickFacts(tool, { input, now: at }, asOf(calls, { at, position, seq }), more);
  }

  judge(past: PastCall): Judged {
    const tool = this.catalogue.find(past.tool, past.operation);
    this.lastJudged = this.describe(past, tool);
    const { call, seen, isHidden } = this.lastJudged;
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
    const stoppedAt = this.sight.seesOriginals ? undefined : verdict.unseenBy;
    if (stoppedAt === undefined) {
      const { decision, rule } = standings.some(({ passed, doubt }) => passed || doubt)
        ? withLimits(verdict, standings, call.amount)
        : verdict;
      return { tool, standings, amount, verdict, decision, rule };
    }
    // Whatever the rules would have said, a limit that denies has the last word.
    const denying = holding(standings).find((standing) => decisionOf(standing) === "denied");
    return {
      tool,
      standings,
      amount,
      stoppedAt,
      decision: denying ? "denied" : "not_judged",
      rule: denying?.limit.id ?? stoppedAt,
    };
  }

  private errorIn({ input, end: { output } }: PastCall, tool: Tool): Result | undefined {
    if (!output) return undefined;
    const peeks = !this.sight.seesOriginals && tool.peeksForError({ input, output });
    return peeks ? undefined : tool.errorIn({ input: input?.whole, output: output.whole });
  }

  /** It counts as it was recorded, whatever this catalogue would have made of it. */
  add(past: PastCall): void {
    const tool = this.catalogue.find(past.tool, past.operation);
    const { output, state } = past.end;
    const error = state === "succeeded" && tool ? this.errorIn(past, tool) : undefined;
    if (state === "nothing" || error === "rejected") return;
    const telling = state === "succeeded" && tool?.learnsFromOutput ? output : undefined;
    const { call } = !telling && this.lastJudged?.past === past ? this.lastJudged : this.describe(past, tool, telling);
    const isChange = call.kind !== "read" && (past.gated || tool !== undefined);
    if (isChange && past.share) this.tally.add(call, { at: past.share.at, amount: past.share.amount ?? call.amount });

    const isSource = isSourceOf(this.sources, past);
    if (!past.thread || !(isSource || (isChange && call.targetKey && this.sources.from.length > 0))) return;
    const earlier: BegunCall = {
      seq: past.end.seq,
      tool: past.tool,
      operation: past.operation,
      kind: call.kind,
      targetKey: call.targetKey,
      state: error ? "maybe" : state,
      began: past.share?.at,
      at: past.end.at,
      position: past.end.position,
      output: isSource ? output : undefined,
      gone: past.end.gone,
    };
    this.remember(
      past.thread,
      earlier,
      BYTES_A_CALL + (isSource ? (past.outputBytes ?? 0) * BYTES_A_BYTE_OF_OUTPUT : 0),
    );
  }

  private remember(key: Key, call: BegunCall, bytes: number): void {
    let thread = this.threads.get(key) ?? { calls: [], bytes: 0, more: this.forgotten.has(key) };
    if (thread.calls.length >= MOST_CALLS_A_THREAD || thread.bytes > MOST_BYTES_A_THREAD) {
      const calls = thread.calls.slice(Math.ceil(thread.calls.length / 2));
      thread = { calls, bytes: thread.bytes / 2, more: true };
    }
    thread.calls.splice(thread.calls.findLastIndex((other) => compareCalls(other, call) <= 0) + 1, 0, call);
    const size = Math.ceil(thread.bytes + bytes);
    // A new object, since the cache weighs a value only once.
    this.threads.set(key, { calls: thread.calls, more: thread.more, bytes: size }, { size });
  }
}
