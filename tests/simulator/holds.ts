import { afterResuming, equalPause, NO_PAUSES, pauseFor } from "@/lib/domain/pauses";

const LIMIT = "cap";

/**
 * One run's limit and pauses: those that the gate is given, and books of its own by which each grant is checked. The
 * books go by what happened at the provider and what people did, never by the gate's totals.
 */
export class Holds {
  readonly faults = [];
  limits = [];
  pauses = NO_PAUSES;
  /** How often a limit or a pause held something back, so that a run can be shown to have tried them. */
  held = { limit: 0, paused: 0 };

  /** By action: when it was last granted, for how much, and how many of its requests are under way or were paid. */
  private readonly sent = new Map();
  /** By action: what each of its approvers was shown as holding it. */
  private readonly shown = new Map();
  /** What each pause in force does, by the name under which an approver sees it. */
  private readonly paused = new Map();
  private countsFrom = 0;
  private made = 0;

  constructor(
    private readonly gate,
    private readonly random,
  ) {}

  get inForce() {
    return { limits: this.limits, limitMessages: new Map(), pauses: this.pauses };
  }

  private get now() {
    return Date.parse(this.gate.now);
  }

  setLimit() {
    const { pick } = this.random;
    const most = pick([{ max_count: 1 }, { max_count: 2 }, { max_amount: { USD: pick([3000, 6500]) } }]);
    const then = pick(["require_approval", "deny", "pause"]);
    this.limits = [{ id: LIMIT, per: ["agent"], within_s: pick([60, 400, 86_400]), ...most, then }];
  }

  *pauseByHand() {
    const then = this.random.pick(["deny", "require_approval"]);
    yield* this.pauseAWhile({ id: `pause_${this.made++}`, then, match: {} });
  }

  /** As the server does when a decision finds a pausing limit passed. */
  *trip(limit, bucket) {
    const pause = { id: `pause_${this.made++}`, ...pauseFor(limit, bucket) };
    if (!equalPause(this.pauses, pause)) yield* this.pauseAWhile(pause);
  }

  private *pauseAWhile(pause) {
    const name = pause.limit ? LIMIT : pause.id;
    this.pauses = { ...this.pauses, inForce: [...this.pauses.inForce, pause] };
    this.paused.set(name, pause.then);
    yield this.random.upTo(250);
    this.pauses = afterResuming(this.pauses, pause, this.gate.now);
    this.paused.delete(name);
    if (pause.limit) this.countsFrom = this.now;
  }

  approved(key, approver, shown) {
    this.shown.set(key, (this.shown.get(key) ?? new Map()).set(approver, shown));
  }

  withdrawn(key, approver) {
    this.shown.get(key)?.delete(approver);
  }

  private isLifted(key, name) {
    return [...(this.shown.get(key)?.values() ?? [])].some((names) => names.includes(name));
  }

  granted(key, amount) {
    for (const [name, then] of this.paused) {
      if (then === "deny" || !this.isLifted(key, name)) this.faults.push("ran while paused");
    }
    for (const { within_s, max_count = Infinity, max_amount, then } of this.limits) {
      const counts = ([other, { at, open }]) =>
        other !== key && open > 0 && at > this.now - within_s * 1000 && at >= this.countsFrom;
      const others = [...this.sent].filter(counts);
      const money = others.reduce((sum, [, other]) => sum + other.amount, amount);
      const isPassed = others.length + 1 > max_count || money > (max_amount?.USD ?? Infinity);
      if (isPassed && (then === "deny" || !this.isLifted(key, LIMIT))) this.faults.push("limit passed");
    }
    this.sent.set(key, { at: this.now, amount, open: (this.sent.get(key)?.open ?? 0) + 1 });
  }

  /** A granted request will never reach the provider. */
  cameToNothing(key) {
    this.sent.get(key).open -= 1;
  }

  /** A pause that denies must leave the action as it found it. */
  refused(before, after, { code, message }) {
    if (/limit "cap"/.test(message)) this.held.limit += 1;
    if (code !== "denied" || !/has paused/.test(message)) return;
    this.held.paused += 1;
    if (before.state !== after.state) this.faults.push("a pause lost work");
  }
}
