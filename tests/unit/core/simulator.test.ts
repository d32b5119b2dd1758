import { expect, test } from "vitest";
import { BEGIN_GUARDS } from "@/lib/domain/gate/begin";
import { simulate } from "../../simulator/simulate";

const RUNS = Number(process.env.SIMULATOR_RUNS ?? 3000);

function firstFault(options, runs = 20_000) {
  for (let seed = 1; seed <= runs; seed++) {
    const [fault] = simulate(seed, options).faults;
    if (fault) return { seed, fault };
  }
}

test(`in ${RUNS} runs no effect is unapproved or doubled, no limit or pause is passed, and no action is stuck`, {
  timeout: 0,
}, () => {
  let [paid, limited, paused] = [0, 0, 0];
  for (let seed = 1; seed <= RUNS; seed++) {
    const { faults, refunds, held } = simulate(seed);
    expect(faults, `seed ${seed}`).toEqual([]);
    paid += Math.sign(refunds);
    limited += Math.sign(held.limit);
    paused += Math.sign(held.paused);
  }
  // A gate that granted nothing would pass the rest.
  expect(paid / RUNS).toBeGreaterThan(0.5);
  expect(Math.min(limited, paused) / RUNS).toBeGreaterThan(0.03);
});

test("an action reopened after its key has lapsed is told to check, not to begin", () => {
  expect(simulate(8692, { withHolds: false }).faults).toEqual([]);
});

test.each([
  ["completed", "doubled"],
  ["inProgress", "doubled"],
  ["unknown", "doubled"],
  ["keyLapsed", "doubled"],
  ["twin", "doubled"],
  ["payload", "unapproved"],
  ["approval", "unapproved"],
  ["stricterPolicy", "unapproved"],
  ["limit", "limit passed"],
  ["askingPause", "ran while paused"],
  ["denyingPause", "a pause lost work"],
])("a gate without its %s rule is caught", (rule, fault) => {
  const { [rule]: removed, ...guards } = BEGIN_GUARDS;
  expect(removed).toBeDefined();
  expect(firstFault({ guards })).toMatchObject({ fault });
});

test("a gate that heeds no pause at begin is caught", () => {
  const { askingPause: _, denyingPause: __, ...guards } = BEGIN_GUARDS;
  expect(firstFault({ guards })).toMatchObject({ fault: "ran while paused" });
});

test("a gate that believes not_found at once is caught", () => {
  expect(firstFault({ settleS: 0 })).toMatchObject({ fault: "doubled" });
});

test("a gate that never grants a retry is caught", () => {
  const never = (_, action) => action.attempts.length > 0 && { code: "too_early" };
  expect(firstFault({ guards: { ...BEGIN_GUARDS, never } })).toMatchObject({ fault: "stuck" });
});
