import { type Drill, expectOutcome, expectThat } from "./scene";

export const businessRejection: Drill = {
  title: "HTTP 200 with a business rejection",
  refunds: 0,
  async play(scene) {
    scene.provider.failNext("business_rejection");
    const id = expectOutcome("The call", await scene.refund(scene.input), "failed");
    const [{ result, http_status } = {}] = await scene.events("tool.attempt.finished");
    expectThat("The attempt", { result, http_status }, { result: "rejected", http_status: 200 });
    expectThat("A receipt", await scene.deedbook.receipt(id).catch(({ code }) => code), "no_confirmed_effect");
    expectOutcome("The same call again", await scene.refund(scene.input), "failed");
    expectThat("Requests at the provider", scene.provider.requests, 1);
  },
};

export const secretInError: Drill = {
  title: "A tool error with a secret in it",
  refunds: 0,
  async play(scene) {
    const { provider } = scene;
    provider.failNext("secret_in_error");
    const outcome = await scene.refund(scene.input);
    expectOutcome("The call", outcome, "failed");
    expectThat("The key in what the model is told", JSON.stringify(outcome).includes(provider.apiKey), false);
    const [finished] = await scene.events("tool.attempt.finished");
    const words = "The key [removed credential] may not refund this payment.";
    expectThat("The recorded error", finished?.error, `[${finished?.external_request_id}] ${words}`);
    await scene.expectNowhere({ "The provider's key": provider.apiKey });
  },
};
