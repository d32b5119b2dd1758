import { Random } from "@/bench/random";
import { compileCatalogue } from "@/lib/domain/catalogue";
import { BEGIN_GUARDS } from "@/lib/domain/gate/begin";
import { trippedBy } from "@/lib/domain/gate/holds";
import { nextStep } from "@/lib/domain/gate/next";
import { bucketOf } from "@/lib/domain/limits/buckets";
import { Holds } from "./holds";
import { Clock, Gate } from "./world";

const LEASE_S = 30;
const SETTLE_S = 60;
const EXPIRES_S = 300;
const FAULTS_END_S = 600;
const PATIENCE = 200;

function refundTool(approvers, allowedUpTo) {
  const rules = [{ id: "small", when: `input.amount <= ${allowedUpTo}`, then: "allow" }];
  const approval = { approvers, expires_in_s: EXPIRES_S };
  const tools = [{ tool: "refund", kind: "refund", review_mode: "pre_approval", rules, approval }];
  return compileCatalogue({ tools }).catalogue.find("refund");
}

const TOOLS = Object.fromEntries(
  [1, 2].flatMap((approvers) => [0, 2000].map((upTo) => [`${approvers} ${upTo}`, refundTool(approvers, upTo)])),
);

/**
 * One seeded run of workers, approvers and a provider around the real gate. It returns what went wrong, judged by
 * books of its own. It assumes only what the catalogue promises: a request arrives within `settle_s`, or never.
 */
export function simulate(seed: number, { guards = BEGIN_GUARDS, settleS = SETTLE_S, withHolds = true } = {}) {
  const { odds, upTo, pick } = new Random(seed);
  const clock = new Clock();
  const gate = new Gate(clock, guards);
  const idempotentForS = pick([0, 0, 100, 130, 86_400]);
  const approvers = pick([1, 1, 2]);
  const faulty = (chance) => clock.seconds < FAULTS_END_S && odds(chance);
  let allowedUpTo = 2000;
  let ids = 0;

  // Dice of their own, so that a run without them is the same run.
  const extra = new Random(seed + 2 ** 30);
  const holds = new Holds(gate, extra);
  gate.onLogged = (drafts) => {
    for (const draft of drafts) {
      for (const limit of trippedBy(draft, holds.limits)) {
        const tripping = holds.trip(limit, bucketOf(limit, gate.action(draft.event.action_key)));
        const { done, value } = tripping.next();
        if (!done) clock.spawn(tripping, value);
      }
    }
  };

  const { faults } = holds;
  const refunds = [];
  const inputs = new Map();
  const votes = new Map();
  const denied = new Set();
  const seen = new Set();
  const callOf = ({ payment, amount }) => `${payment} ${amount}`;
  const hashOf = (key, input) => `${key} ${callOf(input)}`;
  const event = (event_type, action_key, facts = {}) => ({
    event: { event_type, source: "gate", action_key, ...facts },
  });

  const judged = (input) => ({
    tool: TOOLS[`${approvers} ${allowedUpTo}`],
    input: { whole: input, shown: input },
    ...{ version: 1, scopes: [], holds: holds.inForce },
  });
  const executor = { holdsScope: true };
  const once = (make) => {
    let made = null;
    return () => {
      made ??= make();
      return made;
    };
  };

  function proposal(key, input, conversation) {
    if (!inputs.has(key)) inputs.set(key, input);
    const facts = {
      tool: "refund",
      kind: "refund",
      agent: { id: "support" },
      target_key: input.payment,
      amount: { minor: input.amount, currency: "USD" },
    };
    const ids = {
      call_key: callOf(input),
      input_hash: hashOf(key, input),
      conversation_key: conversation,
      trace_key: conversation,
    };
    return { draft: event("action.proposed", key, { ...facts, ...ids }), call: judged(input) };
  }

  function checkAllowed(key, input) {
    const standing = [...(votes.get(key) ?? new Map()).values()].filter((until) => until > gate.now);
    const asProposed = callOf(inputs.get(key)) === callOf(input);
    if (!asProposed || denied.has(key) || (input.amount > allowedUpTo && standing.length < approvers))
      faults.push("unapproved");
  }

  function receive(key, input) {
    const replayed = refunds.find((refund) => refund.key === key && clock.seconds - refund.at < idempotentForS);
    if (replayed) return replayed;
    const knowingly = (other) => seen.has(`${key} ${other.key}`) || seen.has(`${other.key} ${key}`);
    if (refunds.some((other) => other.call === callOf(input) && !knowingly(other))) faults.push("doubled");
    refunds.push({ key, call: callOf(input), at: clock.seconds, reference: `rf_${refunds.length}` });
    return refunds.at(-1);
  }

  function* slowRequest(key, input) {
    yield upTo(SETTLE_S - 1);
    receive(key, input);
  }

  function callProvider(key, input) {
    if (faulty(0.15)) {
      holds.cameToNothing(key);
      return { result: pick(["not_accepted", "rate_limited", "rejected"]) };
    }
    if (faulty(0.45)) {
      if (odds(0.7)) clock.spawn(slowRequest(key, input));
      else holds.cameToNothing(key);
      return { result: "timeout_unknown" };
    }
    const { reference } = receive(key, input);
    return faulty(0.3)
      ? { result: pick(["timeout_unknown", "pending"]) }
      : { result: "succeeded", external_reference: reference };
  }

  /** Returns false if the worker died. */
  function* attempt(key, input, job) {
    const attemptKey = `att_${ids++}`;
    const started = event("tool.attempt.started", key, { attempt_key: attemptKey, timeout_ms: LEASE_S * 1000 });
    const successor = once(() => proposal(`act_${ids++}`, input, job.conversation));
    const request = {
      inputHash: hashOf(key, input),
      call: judged(input),
      attemptKey,
      timeoutMs: LEASE_S * 1000,
      started: () => started,
      successor,
    };
    const before = gate.ask({ type: "look", key }).action;
    const { refused, action } = gate.ask({ type: "begin", key, request });
    if (refused) holds.refused(before, action, refused);
    // `next` cannot know that the input has changed, so here the refusal says what to do.
    if (refused?.code === "check_status_first" && input !== inputs.get(key)) check(key);
    if (refused) return true;
    checkAllowed(key, input);
    holds.granted(key, input.amount);
    // The grant's reply was lost, and is asked for again.
    if (faulty(0.1) && gate.ask({ type: "begin", key, request }).refused) return true;
    yield upTo(LEASE_S - 1);
    const draft = event("tool.attempt.finished", key, { attempt_key: attemptKey, ...callProvider(key, input) });
    if (faulty(0.15)) return false;
    if (faulty(0.1)) yield upTo(200);
    gate.ask({ type: "finish", key, draft, executor });
    if (faulty(0.1)) gate.ask({ type: "finish", key, draft, executor });
    return true;
  }

  function check(key) {
    const refund = refunds.find((one) => one.key === key);
    const answer = refund ? { status: "found", external_reference: refund.reference } : { status: "not_found" };
    const draft = event("status.checked", key, faulty(0.1) ? { status: "unavailable" } : answer);
    gate.ask({ type: "check", key, draft, executor, settling: { settleS, idempotentForS } });
  }

  function* resolveByHand(key) {
    const attempts = gate.action(key).attempts.length;
    yield LEASE_S + SETTLE_S;
    if (gate.action(key).attempts.length > attempts) return;
    const resolution = refunds.some((one) => one.key === key) ? "happened" : "did_not_happen";
    gate.ask({ type: "resolve", key, draft: event("action.resolved", key, { source: "person", resolution }) });
  }

  function consider(key) {
    const { permission, inputHash, state } = gate.ask({ type: "look", key }).action;
    const id = pick(["first", "second", "third"]);
    const mine = votes.get(key) ?? new Map();
    votes.set(key, mine);
    const as = (type) => event(type, key, { source: "person", by: id, approver: { id } });
    if (faulty(0.15)) {
      if (gate.ask({ type: "withdraw", key, draft: as("approval.withdrawn") }).refused) return;
      mine.delete(id);
      return holds.withdrawn(key, id);
    }
    const stops = state === "approved" && clock.seconds < FAULTS_END_S && extra.odds(0.1);
    if (!stops && (state !== "awaiting_approval" || faulty(0.3))) return;
    const approves = !stops && odds(permission.relatedKeys.length > 0 ? 0.3 : 0.9);
    const vote = {
      approver: { id, identityKeys: [], groups: [] },
      inputHash,
      draft: as(approves ? "approval.granted" : "approval.denied"),
    };
    if (gate.ask({ type: "vote", key, vote }).refused) return;
    if (!approves) return void denied.add(key);
    mine.set(id, permission.expiresAt);
    holds.approved(key, id, permission.heldBy);
    for (const other of permission.relatedKeys) seen.add(`${key} ${other}`);
  }

  function* worker(job) {
    let { input } = job;
    const fresh = job.key ?? `act_${ids++}`;
    const successor = once(() => proposal(`act_${ids++}`, input, job.conversation));
    const claim = () => ({ inputHash: hashOf(fresh, input), call: judged(input), successor });
    const named = job.key !== undefined;
    let { key } = gate.ask({
      type: "propose",
      key: fresh,
      named,
      proposal: proposal(fresh, input, job.conversation),
      claim,
    }).action;
    for (let turn = 0; turn < PATIENCE; turn++) {
      yield upTo(faulty(0.1) ? 200 : 20);
      const { action } = gate.ask({ type: "look", key });
      if (faulty(0.03)) input = { ...input, amount: pick([1500, 4800, 9900]) };
      // A careless worker tries whatever the gate said.
      const next = faulty(0.25) ? "begin" : nextStep(action, gate.now);
      if (next === "begin" || next === "retry") {
        const survived = yield* attempt(key, input, job);
        if (!survived) return clock.spawn(worker(job), upTo(60));
      } else if (next === "check_status") check(key);
      else if (next === "review") yield* resolveByHand(key);
      else if (next === "await_approval") consider(key);
      else if (next === "stop" && action.successorKey)
        [key, input] = [action.successorKey, inputs.get(action.successorKey)];
      else if (next === "stop" && faulty(0.5)) gate.ask({ type: "reopen", key, call: judged(inputs.get(key)) });
      else if (next !== "wait") return;
      if (faulty(0.1)) consider(key);
    }
    faults.push("stuck");
  }

  function* tightenPolicy() {
    yield upTo(100);
    allowedUpTo = 0;
  }

  const input = { payment: "pay_1", amount: pick([1500, 1500, 4800]) };
  const job = { input, conversation: "conv_1", key: odds(0.5) ? "act_named" : undefined };
  clock.spawn(worker(job));
  if (odds(0.5)) clock.spawn(worker(job), upTo(100));
  if (odds(0.5)) clock.spawn(worker({ input, conversation: pick(["conv_1", "conv_2"]) }), upTo(100));
  if (odds(0.15)) clock.spawn(tightenPolicy());
  if (withHolds && extra.odds(0.5)) {
    holds.setLimit();
    // The same refund, split over other payments, where no twin can stop it.
    for (let more = extra.pick([1, 2]); more > 0; more--) {
      const slice = { payment: `pay_more_${more}`, amount: extra.pick([1500, 1900]) };
      clock.spawn(worker({ input: slice, conversation: `conv_more_${more}` }), extra.upTo(extra.pick([10, 300])));
    }
  }
  if (withHolds && extra.odds(0.3)) clock.spawn(holds.pauseByHand(), extra.upTo(60));
  clock.run();
  return { faults, held: holds.held, refunds: refunds.length, events: gate.seq };
}
