import { setImmediate } from "node:timers/promises";

const LONGEST_STRETCH_MS = 2;

/** Cuts long work into short stretches, between which the gate is served. */
export class Pace {
  private since = performance.now();

  isDue(): boolean {
    return performance.now() - this.since > LONGEST_STRETCH_MS;
  }

  async rest(): Promise<void> {
    await setImmediate();
    this.since = performance.now();
  }
}
