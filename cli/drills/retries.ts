import { carry, withCarrier } from "@/sdk/src";
import { httpRefund, requestIdOf, stripeRefund } from "./refunds";
import { type Drill, expectOutcome, expectThat, type Scene } from "./scene";
import { runDoomedWorker } from "./worker";

async function expectFoundByCheck({ deedbook, provider }: Scene, actionId: string): Promise<void> {
  const { state, attempts, effects } = await deedbook.action(actionId);
  expectThat("The action's state", state, "reconciled");
  expectThat("Its attempts", attempts.length, 1);
  expectThat("Its reference", effects[0]?.external_reference, provider.refunds[0]?.id);
  expectThat("Requests at the provider", provider.requests, 1);
}

export const timeoutAfterAccept: Drill = {
  title: "A timeout after the provider accepted",
  refunds: 1,
  async play(scene) {
    scene.provider.failNext("timeout_after_accept");
    const refund = stripeRefund(scene.deedbook, scene.provider, { timeoutMs: 1500 });
    const id = expectOutcome("The call", await refund(scene.input), "done");
    expectOutcome("The worker's retry", await refund(scene.input), "done");
    await expectFoundByCheck(scene, id);
  },
};

export const deliveredTwice: Drill = {
  title: "One queue message delivered twice",
  refunds: 1,
  async play(scene) {
    const message = JSON.stringify({ carrier: carry(), input: scene.input });
    const deliver = () => {
      const { carrier, input } = JSON.parse(message);
      return withCarrier(carrier, () => scene.refund(input));
    };
    const [first, second] = [await deliver(), await deliver()];
    expectThat("The second delivery's action", second.action_id, expectOutcome("The first delivery", first, "done"));
    expectThat("The second delivery is a replay", second.status === "done" && second.replayed, true);
    expectThat("The gate's refusals", await scene.refusals(), ["already_completed"]);
  },
};

export const connectionCut: Drill = {
  title: "A connection cut after sending",
  refunds: 1,
  async play(scene) {
    scene.provider.failNext("cut_after_accept");
    const outcome = await httpRefund(scene.deedbook, scene.provider)(scene.input);
    const [finished] = await scene.events("tool.attempt.finished");
    expectThat("The attempt's result", finished?.result, "timeout_unknown");
    await expectFoundByCheck(scene, expectOutcome("The call", outcome, "done"));
  },
};

export const reconciledByRequestId: Drill = {
  title: "Reconciling by request id, or recording why it is still unsure",
  refunds: 1,
  async play(scene) {
    const { provider, input } = scene;
    const refund = httpRefund(scene.deedbook, provider);
    provider.failNext("error_after_accept");
    provider.lookupsFail = true;
    const id = expectOutcome("The call, while the provider cannot be asked", await refund(input), "unknown");
    const [check] = await scene.events("status.checked");
    expectThat("Why it is unsure", check?.reason, "The status check failed: The provider answered 503.");
    expectThat("The next step", (await scene.deedbook.action(id)).next, "review");

    provider.lookupsFail = false;
    expectOutcome("The call, once the provider can be asked", await refund.resume(id, input), "done");
    await expectFoundByCheck(scene, id);
    expectThat("The traces of the request id", await scene.tracesFoundBy(requestIdOf(id)), [scene.context.trace_id]);
  },
};

export const workerKilled: Drill = {
  title: "A worker killed between the effect and its report",
  refunds: 1,
  async play(scene) {
    const { provider, input } = scene;
    const account = { apiKey: provider.apiKey, stripeConfig: provider.stripeConfig };
    const signal = await runDoomedWorker({ connection: scene.ground.connection, account, carrier: carry(), input });
    expectThat("What ended the first worker", signal, "SIGKILL");
    await expectFoundByCheck(scene, expectOutcome("The second worker's call", await scene.refund(input), "done"));
  },
};
