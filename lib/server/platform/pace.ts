import { setImmediate } from "node:timers/promises";

const LONGEST_STRETCH_MS = 0.5;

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

/** Takes a generator through all of its steps, in short stretches, and gives what it returns. */
export async function paced<Result>(steps: Generator<unknown, Result>): Promise<Result> {
  const pace = new Pace();
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
    if (pace.isDue()) await pace.rest();
  }
}
