import { describe, expect, test } from "vitest";
import { comparisonsOf, turnsOf } from "@/lib/domain/story/conversation";
import { tellStory } from "@/lib/domain/story/story";
import * as gate from "@/lib/server/core/gate";
import { recordEvents } from "@/lib/server/core/record/record";
import { erase } from "@/lib/server/features/privacy/erase";
import { loadConversation } from "@/lib/server/features/reads/conversation";
import { toTraceReply } from "@/lib/server/features/reads/replies";
import { loadTrace } from "@/lib/server/features/reads/trace";
import { atTime } from "@/lib/server/platform/clock";
import { openTestInstall } from "../../support/install";
import { runCli } from "../../support/server";
import { refundCall, shopWithStories } from "../../support/shop";
import { tracePage } from "../../support/trace-page";

await openTestInstall();
const shop = await shopWithStories();

const storyOf = async (id, team = shop) => toTraceReply(await loadTrace(team.operator, id)).story;
const pageOf = (id) => tracePage(shop.operator, id);
const comparisonOf = async (id) =>
  comparisonsOf((await loadConversation(shop.operator, id)).dossier, 9).compared.at(-1);

async function record(events) {
  expect((await recordEvents(shop.operator, events)).rejected).toEqual([]);
}

describe("a reported trace", () => {
  test("the double refund says what was asked, decided, tried and changed", async () => {
    expect(await storyOf("tr_double-refund")).toMatchInlineSnapshot(`
      "The $48.00 refund went through twice: $96.00 in all.

      Asked: The customer wrote: “I was charged twice for one order. Please send one of the two back.”

      Refund $48.00 to payment pay_double-refund (act_double-refund_1, completed)
        Proposed: The agent billing-support (version 3.2.0) proposed a call to payments.create_refund. It acted for the customer cus_double-refund.
        Decided: A person, approver-1, approved it after 2 s, under the rule “refunds-need-approval”.
        Tried: Attempt 1 got no answer in 2 s, so its outcome was unknown. Attempt 2 was sent with no status check and no idempotency key. It succeeded in 2 s and returned rf_double-refund_2.
        Changed: The refund rf_double-refund_1 was confirmed, so attempt 1 had taken effect after all. It took effect twice, as rf_double-refund_1 (from attempt 1) and rf_double-refund_2 (from attempt 2). That is $96.00 in all, $48.00 more than was asked for.
        Receipt: The customer was given a receipt for rf_double-refund_2: “Your refund is complete.”

      Answered: The agent wrote: “Your refund is complete.”
      Record: This was reported afterwards, and did not pass through the gate.
      Findings: Done more than once (duplicate_effect, open). Took effect after a timeout (effect_after_timeout, open). Retried blindly (blind_retry, open)."
    `);
  });

  test.each([
    ["clean", "The $48.00 refund went through."],
    ["timeout-then-found", "The $48.00 refund got no answer at first, but went through."],
    ["still-unknown", "Nobody knows yet whether the $48.00 refund went through."],
    ["changed-payload", "The $48.00 refund went through, with other input than was approved."],
    ["after-expiry", "The $48.00 refund went through, after its approval had expired."],
    ["unused-approval", "The $48.00 refund expired before it took effect."],
    ["denied-then-credit", "The $48.00 refund was denied. The $48.00 credit went through, in spite of a denial."],
    ["no-approval", "The $48.00 refund went through, without the approval that it needed."],
    ["refused-under-200", "The $48.00 refund failed. The customer holds a receipt that nothing backs."],
    [
      "two-subagents",
      "The $48.00 refund went through. The same $48.00 refund went through a second time, as a separate action: $96.00 in all.",
    ],
    [
      "failed-days-later",
      "The $48.00 refund went through, and was then reversed. The customer holds a receipt that nothing backs.",
    ],
  ])("%s has its own headline", async (name, headline) => {
    expect((await storyOf(`tr_${name}`)).split("\n")[0]).toBe(headline);
  });

  test("a retry after a status check is not called blind", async () => {
    expect(await storyOf("tr_timeout-then-safe-retry")).toContain("Attempt 2 was sent after a status check.");
  });

  test("a correction in another trace is told on both", async () => {
    const correction = { trace_id: "tr_fix", action_id: "act_fix", tool: "payments", operation: "charge", input: {} };
    await record([{ ...correction, event_type: "action.proposed", compensates: "act_clean_1" }]);
    expect(await storyOf("tr_clean")).toContain("A correction followed: “payments.charge”, which has not run yet.");
    expect(await storyOf("tr_fix")).toContain("to correct “Refund $48.00 to payment pay_clean”, which went through.");
    expect((await pageOf("tr_clean")).lines.flatMap(({ see }) => see ?? [])).toEqual(["act_fix"]);
  });

  test("a correction that staff recorded names them, and no agent", async () => {
    const ines = await shop.person("admin", { name: "Ines Park" });
    const effect = { event_type: "effect.confirmed", action_id: "act_by_hand", compensates: "act_no-approval_1" };
    await recordEvents(ines, [effect]);
    const story = await storyOf("act_by_hand");
    expect(story).toContain("Recorded: Ines Park recorded it, to correct “Refund $48.00 to payment pay_no-approval”");
    expect(story).not.toMatch(/The agent|Decided/);
  });

  test("with no times, it claims none, and borrows the nearest messages of its conversation", async () => {
    const say = (position, role, text) => ({
      event_type: "message.recorded",
      conversation_id: "conv_untimed",
      position,
      role,
      text,
    });
    const ids = { conversation_id: "conv_untimed", trace_id: "tr_untimed" };
    await record([
      say(0, "customer", "Hello"),
      say(1, "customer", "Refund me,\n\u001b[31mplease"),
      {
        ...ids,
        event_type: "handoff.recorded",
        position: 2,
        agent: { id: "triage" },
        to_agent: { id: "billing", version: "2" },
      },
      {
        ...ids,
        ...refundCall("pay_untimed", 900),
        event_type: "tool.attempt.finished",
        position: 3,
        action_id: "act_untimed",
        result: "succeeded",
      },
      say(4, "agent", "Done."),
      say(5, "agent", "Anything else?"),
    ]);
    expect(await storyOf("tr_untimed")).toMatchInlineSnapshot(`
      "The $9.00 refund went through.

      Asked: The customer wrote: “Refund me,  [31mplease”.
      Handed over: The agent triage handed the work to billing (version 2).

      Refund $9.00 to payment pay_untimed (act_untimed, completed)
        Proposed: The agent called payments.create_refund.
        Decided: No decision was recorded, and the tool's rules ask for none.
        Tried: The call succeeded.
        Changed: One $9.00 refund took effect, with no outside reference.

      Answered: The agent wrote: “Done.”
      Record: This was reported afterwards, and did not pass through the gate. Not every time was recorded, so some steps have only their order."
    `);
    const { startsAt, marks, lines } = await pageOf("tr_untimed");
    expect([startsAt, marks]).toEqual([null, []]);
    expect(lines.map(({ at }) => at)).toEqual([null, null, null, null]);
  });

  test("of very many actions it tells the ones that went wrong, and counts the rest", async () => {
    const finished = (_, index) => ({
      ...refundCall(`pay_many_${index}`, 500),
      event_type: "tool.attempt.finished",
      trace_id: "tr_many",
      action_id: `act_many_${index}`,
      result: index === 30 ? "timeout_unknown" : "succeeded",
    });
    await record(Array.from({ length: 40 }, finished));
    const { dossier, focusId } = await loadTrace(shop.operator, "act_many_39");
    const { headline, chapters, closing } = tellStory(dossier, focusId);
    expect(headline).toBe(
      "Nobody knows yet whether the $5.00 refund went through. Of 40 actions, 39 went through and 1 has an unknown outcome.",
    );
    expect(chapters.map(({ id }) => id).slice(-2)).toEqual(["act_many_30", "act_many_39"]);
    expect(closing[0].sentences).toEqual(["The trace holds 27 more actions: 27 went through."]);
  });

  test("once erased, it keeps its facts and loses its words", async () => {
    const team = await shopWithStories();
    const { key } = await loadTrace(team.operator, "tr_double-refund");
    await erase(team.operator, { who: "cus_double-refund", reason: "Asked by the customer" });
    const story = await storyOf(`~${key}`, team);
    expect(story).toContain("The $48.00 refund went through twice: $96.00 in all.");
    expect(story).toContain("The customer wrote a message, since erased.");
    expect(story).toContain("Words and ids have been erased.");
    expect(story).not.toMatch(/charged twice|cus_|pay_|undefined|null/);
  });
});

describe("a gated trace", () => {
  const START = Date.parse("2026-08-01T09:00:00Z");
  const after = (seconds, work) => atTime(START + seconds * 1000, work);

  async function approved(name) {
    const agent = await shop.key(undefined, ["refunds:write"]);
    const dana = await shop.person("approver", { name: "Dana Reed" });
    const call = {
      ...refundCall(`pay_${name}`, 4800),
      trace_id: `tr_${name}`,
      action_id: `act_${name}`,
      agent: { id: "billing", version: "4" },
    };
    const { input_hash } = await after(0, () => gate.propose(agent, call));
    await after(1800, () => gate.decide(dana, call.action_id, { decision: "approved", input_hash }));
    return { agent, id: call.action_id, input: call.input };
  }

  test("names the rule and the person, the refusal and the check", async () => {
    const { agent, id, input } = await approved("gated");
    const { attempt_id } = await after(1801, () => gate.begin(agent, id, { input }));
    await after(1811, () => gate.finish(agent, id, attempt_id, { result: "timeout_unknown" }));
    await expect(after(1812, () => gate.begin(agent, id, { input }))).rejects.toMatchObject({
      code: "check_status_first",
    });
    await after(1813, () => gate.check(agent, id, { status: "found", external_reference: "rf_gated" }));
    expect(await storyOf("tr_gated")).toMatchInlineSnapshot(`
      "The $48.00 refund got no answer at first, but went through.

      Refund $48.00 to payment pay_gated (act_gated, reconciled)
        Proposed: The agent billing (version 4) proposed a call to payments.create_refund.
        Decided: The gate asked for approval by a person, because no rule allows this call without one. Dana Reed approved it after 30 min.
        Tried: The call got no answer in 10 s, so its outcome was unknown. The gate refused an attempt, because the last one may have taken effect, and a status check had to come first. A status check found the refund (rf_gated).
        Changed: One $48.00 refund took effect, with the reference rf_gated.

      Findings: Took effect after a timeout (effect_after_timeout, open)."
    `);

    const { lines, breaks } = await pageOf("tr_gated");
    expect(breaks).toMatchObject([{ ms: 1_800_000, wait: "waiting for approval" }]);
    expect(lines.find(({ phase }) => phase === "attempt")).toMatchObject({ mood: "doubt", source: "gate" });
  });

  test("a changed input leads to its successor", async () => {
    const { agent, id, input } = await approved("changed");
    await expect(after(1801, () => gate.begin(agent, id, { input: { ...input, amount: 5800 } }))).rejects.toThrow();
    const story = await storyOf("tr_changed");
    expect(story).toMatch(/^The \$58.00 refund is waiting for approval\./);
    expect(story).toContain(
      "Its input changed, so it was replaced by “Refund $58.00 to payment pay_changed”, which awaits approval.",
    );
  });
});

describe("a conversation", () => {
  test("sets what the agent said next to what is confirmed", async () => {
    expect(await comparisonOf("conv_refused-under-200")).toMatchObject({
      said: "Your refund is complete.",
      confirmed: "Nothing: no attempt took effect.",
      reply: { text: "We tried to carry out your refund of $48.00, but it did not go through." },
    });
  });

  test("never lets support call a duplicate fine, or an unknown done", async () => {
    expect((await comparisonOf("conv_double-refund")).reply.text).toBe(
      "Your refund of $48.00 went through twice by mistake: $96.00 in all. The references are rf_double-refund_1 and rf_double-refund_2.",
    );
    expect((await comparisonOf("conv_two-subagents")).reply.text).toContain("more than once by mistake");
    expect((await comparisonOf("conv_still-unknown")).reply.text).toContain("have no confirmation of it yet");
  });

  test("offers no sentence for a call that nothing classifies", async () => {
    const call = { event_type: "tool.attempt.finished", tool: "mystery", result: "succeeded" };
    await record([{ ...call, conversation_id: "conv_mystery", action_id: "act_mystery" }]);
    const { dossier } = await loadConversation(shop.operator, "conv_mystery");
    expect(comparisonsOf(dossier, 9)).toEqual({ compared: [], total: 0, unclassified: 1 });
  });

  test("keeps reads apart from changes", async () => {
    const [turn] = turnsOf((await loadConversation(shop.operator, "conv_denial-respected")).dossier);
    expect(turn).toMatchObject({ changes: [{ state: "denied" }], reads: [{ title: "orders.get · A-1" }] });
  });
});

describe("deedbook explain", () => {
  const explain = (...args) => runCli(["explain", ...args, "--workspace", shop.workspace.name]);

  test.each(["conv_double-refund", "job_act_double-refund_1", "rf_double-refund_1"])(
    "prints the same story from %s",
    async (id) => {
      expect((await explain(id)).stdout).toContain(await storyOf("tr_double-refund"));
    },
  );

  test("fails on an id that leads nowhere", async () => {
    expect(await explain("nothing")).toMatchObject({ code: 1, stderr: expect.stringContaining("no such trace") });
  });
});
