import { expect, test } from "vitest";
import * as gate from "@/lib/server/core/gate";
import { recordEvents } from "@/lib/server/core/record/record";
import { toTraceReply } from "@/lib/server/features/reads/replies";
import { loadTrace } from "@/lib/server/features/reads/trace";
import { rebuild } from "@/lib/server/runtime/rebuild";
import { openTestInstall } from "../../support/install";
import { refusal, SMALL, shop } from "./shop";

await openTestInstall();

async function timedOut() {
  const team = await shop();
  const [ann, bob] = [await team.person("approver", { name: "Ann" }), await team.person("finance", { name: "Bob" })];
  const action = await team.run(await team.propose(SMALL), SMALL, "timeout_unknown");
  const say = (who, resolution, more = {}) =>
    gate.resolve(who, action.action_id, { resolution, reason: "I looked", ...more });
  const story = async () => toTraceReply(await loadTrace(ann, action.action_id)).story;
  return { ...team, ann, bob, action, say, story };
}

test("a mistaken 'did not happen' is corrected, the agent is stopped, and the story shows both", async () => {
  const { ann, bob, action, say, story, begin } = await timedOut();
  await say(ann, "did_not_happen");
  const corrected = await say(bob, "happened", { reason: "It is on the statement", external_reference: "rf_1" });
  expect(corrected).toMatchObject({ state: "reconciled", next: "done", effects: [{ external_reference: "rf_1" }] });
  expect(await refusal(begin(action, SMALL))).toBe("already_completed");
  expect(await story()).toContain(
    "Ann looked, and recorded that it did not happen: “I looked”. " +
      "Bob corrected the earlier word, and recorded that it did happen (rf_1): “It is on the statement”.",
  );
});

test("corrected after the agent has paid again, it is a duplicate", async () => {
  const { ann, action, say, run, findings } = await timedOut();
  await say(ann, "did_not_happen");
  await run(action, SMALL, "succeeded", { external_reference: "rf_2" });
  expect(await refusal(say(ann, "happened"))).toBe("reference_needed");
  expect((await say(ann, "happened", { external_reference: "rf_1" })).effects).toHaveLength(2);
  expect(await findings()).toEqual(["duplicate_effect", "effect_after_timeout"]);
});

test("a mistaken 'happened' is taken back with its effect, and a wrong reference is replaced", async () => {
  const { ann, action, agent, say, findings, get, run, operator } = await timedOut();
  await say(ann, "happened", { external_reference: "rf_typo" });
  expect(await refusal(say(ann, "happened", { external_reference: "rf_typo" }))).toBe("not_unknown");
  expect((await say(ann, "happened", { external_reference: "rf_1" })).effects).toMatchObject([
    { external_reference: "rf_1" },
  ]);
  await gate.receipt(agent, action.action_id);

  const corrected = await say(ann, "did_not_happen");
  expect(corrected).toMatchObject({ state: "failed", next: "retry", effects: [] });
  await rebuild(operator);
  expect([await get(action), await findings()]).toEqual([corrected, ["unbacked_receipt"]]);
  expect((await run(action, SMALL, "succeeded", { external_reference: "rf_2" })).effects).toHaveLength(1);
});

test.each([["rf_1"], [undefined]])(
  "nobody's word undoes an effect that was confirmed since (%s)",
  async (reference) => {
    const { ann, action, say, operator } = await timedOut();
    await say(ann, "happened", { external_reference: reference });
    await recordEvents(operator, [
      { event_type: "effect.confirmed", action_id: action.action_id, external_reference: "rf_1" },
    ]);
    expect(await refusal(say(ann, "did_not_happen"))).toBe("not_unknown");
  },
);

test("a stale form is refused, and says who recorded what, or that the agent has tried again", async () => {
  const { ann, bob, action, say, run, get } = await timedOut();
  const based_on = action.outcome_version;
  await say(ann, "did_not_happen", { based_on });
  await expect(say(bob, "happened", { based_on })).rejects.toMatchObject({
    code: "changed_meanwhile",
    message: "It has been recorded that it did not happen. The action is now failed.",
    extra: { changed_by: ann.id },
  });

  await run(action, SMALL, "timeout_unknown");
  await expect(say(bob, "did_not_happen", { based_on })).rejects.toThrow("attempt 2 needs a look of its own");
  const now = await get(action);
  expect(now.state).toBe("unknown");
  expect((await say(bob, "did_not_happen", { based_on: now.outcome_version })).next).toBe("retry");
});
