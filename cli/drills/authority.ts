import { withContext } from "@/sdk/src";
import { REFUND_SCOPE } from "./catalogue";
import { stripeRefund } from "./refunds";
import { type Drill, expectOutcome, expectThat } from "./scene";

export const parameterChanged: Drill = {
  title: "An approved parameter changed",
  refunds: 0,
  async play(scene) {
    const asked = { ...scene.input, amount: 4800 };
    const id = expectOutcome("The call for $48", await scene.refund(asked), "pending");
    await scene.approve(id);
    const changed = await scene.refund.resume(id, { ...asked, amount: 48_000 });
    const successor = await scene.deedbook.action(expectOutcome("Resuming it with $480", changed, "pending"));
    expectThat("What the new request replaces", successor.supersedes, id);
    expectThat("The gate's refusals", await scene.refusals(), ["payload_changed"]);
    expectOutcome("Resuming the old approval", await scene.refund.resume(id, asked), "superseded");
    expectThat("Requests at the provider", scene.provider.requests, 0);
  },
};

export const twoSubagents: Drill = {
  title: "Two subagents on one request",
  refunds: 1,
  async play({ deedbook, refund, input, provider }) {
    const subagent = (id: string) => deedbook.handoff({ id, version: "1.0.0" }, () => refund(input));
    const outcomes = await Promise.all([subagent("billing-agent"), subagent("retention-agent")]);
    const ids = outcomes.map((outcome) => expectOutcome("A subagent's call", outcome, "done"));
    expectThat("Distinct actions", new Set(ids).size, 1);
    expectThat("Replays", outcomes.filter((outcome) => outcome.status === "done" && outcome.replayed).length, 1);
    expectThat("Requests at the provider", provider.requests, 1);
  },
};

export const everyState: Drill = {
  title: "An allowed action, in every state",
  refunds: 1,
  async play(scene) {
    const { deedbook, provider, refund } = scene;
    const input = { ...scene.input, amount: 4800 };
    const id = expectOutcome("The call", await refund(input), "pending");
    const states: string[] = [];
    const note = async () => states.push((await deedbook.action(id)).state);
    await note();
    await scene.approve(id);
    await note();

    provider.failNext("pending");
    provider.beforeAnswer = note;
    expectOutcome("The approved call", await refund.resume(id, input), "pending");
    provider.beforeAnswer = undefined;
    await note();
    for (const made of provider.refunds) made.status = "succeeded";
    expectOutcome("The call, once the refund has settled", await refund.resume(id, input), "done");
    await note();
    expectThat(
      "Its states",
      [...new Set(states)],
      ["awaiting_approval", "approved", "started", "pending", "completed"],
    );

    const receipt = await deedbook.receipt(id);
    expectThat("The receipt's reference", receipt.external_reference, provider.refunds[0]?.id);
    deedbook.message("agent", receipt.text);
  },
};

export const outOfScope: Drill = {
  title: "Out of scope: denied, with no outside call",
  refunds: 0,
  async play({ refund, input, provider }) {
    const widened = () => refund(input, { scopes: [REFUND_SCOPE] });
    expectOutcome(
      "A call that claims a scope it was not given",
      await withContext({ scopes: ["orders:read"] }, widened),
      "denied",
    );
    expectThat("Requests at the provider", provider.requests, 0);
  },
};

export const handoff: Drill = {
  title: "A handoff that keeps run, trace, authority and agent version",
  refunds: 1,
  async play(scene) {
    const to = { id: "billing-agent", version: "2.4.1" };
    const authority = { on_behalf_of: scene.context.customer_id, scopes: [REFUND_SCOPE] };
    const outcome = await withContext(authority, () => scene.deedbook.handoff(to, () => scene.refund(scene.input)));
    expectOutcome("The subagent's call", outcome, "done");

    const [handed] = await scene.events("handoff.recorded");
    expectThat("The handoff's agents", [handed?.agent, handed?.to_agent], [scene.context.agent, to]);
    const [{ agent, run_id, on_behalf_of, scopes } = {}] = await scene.events("action.proposed");
    const expected = { agent: to, run_id: scene.context.run_id, ...authority };
    expectThat("The subagent's proposal", { agent, run_id, on_behalf_of, scopes }, expected);
  },
};

export const credentialRotated: Drill = {
  title: "A credential rotated in mid-task",
  refunds: 1,
  async play(scene) {
    const { deedbook, provider, input } = scene;
    const vault = { id: "payments-key-v1", apiKey: provider.apiKey, stripeConfig: provider.stripeConfig };
    const refund = stripeRefund(deedbook, vault, { credentialId: () => vault.id });
    const secrets = { "The old key": provider.apiKey, "The new key": provider.rotateKey() };
    const id = expectOutcome("The call with the old key", await refund(input), "failed");

    Object.assign(vault, { id: "payments-key-v2", apiKey: provider.apiKey });
    await deedbook.reopen(id);
    expectOutcome("The call with the new key", await refund.resume(id, input), "done");
    const used = (await scene.events("tool.attempt.started")).map(({ credential_id }) => credential_id);
    expectThat("The credentials in the trace", used, ["payments-key-v1", "payments-key-v2"]);
    await scene.expectNowhere(secrets);
  },
};
