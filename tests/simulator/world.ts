import { foldAction } from "@/lib/domain/fold";
import { begin } from "@/lib/domain/gate/begin";
import { decide } from "@/lib/domain/gate/decide";
import { needsOf } from "@/lib/domain/gate/needs";
import { lapses } from "@/lib/domain/gate/next";
import { addShare, covers, isIn, noTotal, shareOf } from "@/lib/domain/limits/buckets";

const EPOCH = Date.UTC(2026, 0, 1);

/** Runs generators that yield how many seconds they sleep, in the order of a simulated clock. */
export class Clock {
  seconds = 0;
  sleepers = [];

  spawn(process, after = 0) {
    this.sleepers.push({ process, at: this.seconds + after });
  }

  run() {
    while (this.sleepers.length > 0) {
      const sleeper = this.sleepers.reduce((first, other) => (other.at < first.at ? other : first));
      this.seconds = sleeper.at;
      const { done, value } = sleeper.process.next();
      if (done) this.sleepers.splice(this.sleepers.indexOf(sleeper), 1);
      else sleeper.at += value;
    }
  }
}

/** The real gate over a log in memory. */
export class Gate {
  seq = 0;
  declared = [];
  logs = new Map();
  folded = new Map();
  onLogged = (_drafts) => {};

  constructor(
    readonly clock: Clock,
    readonly guards,
  ) {}

  get now() {
    return new Date(EPOCH + Math.round(this.clock.seconds * 1000)).toISOString();
  }

  action(key) {
    if (!this.folded.has(key) && this.logs.has(key)) this.folded.set(key, foldAction(this.logs.get(key)));
    return this.folded.get(key);
  }

  has() {
    return true;
  }

  /** Everything, but only for a need that the command declared. */
  recall({ type, of }) {
    if (!this.declared.some((need) => need.type === type && need.of.key === of.key))
      throw new Error(`Undeclared: ${type}`);
    return [...this.logs.keys()].map((key) => this.action(key));
  }

  total({ of, limit, bucket, since }) {
    const total = noTotal();
    for (const other of this.recall({ type: "total", of })) {
      const share = other.key !== of.key && covers(limit, other) && isIn(bucket, other) && shareOf(other);
      if (share && share.at >= since) addShare(total, share);
    }
    return total;
  }

  append(drafts) {
    for (const { event } of drafts) {
      const { now } = this;
      const log = this.logs.get(event.action_key) ?? [];
      log.push({ ...event, seq: this.seq++, occurred_at: now, recorded_at: now });
      this.logs.set(event.action_key, log);
      this.folded.delete(event.action_key);
    }
  }

  lapse(key) {
    if (this.logs.has(key)) this.append(lapses(this.action(key), this.now));
  }

  ask(command) {
    this.declared = needsOf(this, command);
    this.lapse(command.key);
    const ruling =
      command.type === "begin"
        ? begin(this, this.action(command.key), command.request, this.guards)
        : decide(this, command);
    this.append(ruling.events);
    this.onLogged(ruling.events);
    this.lapse(ruling.key);
    return { refused: ruling.refused, action: this.action(ruling.key) };
  }
}
