import { verifyExport } from "@/lib/log/export-verifier";
import { erase } from "@/lib/server/features/privacy/erase";
import { exportLog } from "@/lib/server/features/proof/export";
import { publicKeys } from "@/lib/server/platform/keyring";
import { type Drill, expectOutcome, expectThat, type Scene } from "./scene";

export const sensitiveArgument: Drill = {
  title: "A sensitive argument, redacted on the wire",
  refunds: 1,
  async play(scene) {
    const secrets = {
      signing_phrase: "correct horse battery",
      internal_note: "a note for no log",
      card: "4242424242424242",
    };
    const email = "sam.rivers@example.com";
    expectOutcome("The call", await scene.refund({ ...scene.input, ...secrets, email }), "done");
    await scene.expectNowhere(secrets);
    const [proposed] = await scene.events("action.proposed");
    expectThat("The input that members read", proposed?.input, {
      ...scene.input,
      signing_phrase: "[removed credential]",
      internal_note: "[removed dropped]",
      card: "[removed card]",
      email: "[masked email]",
    });
  },
};

async function exported({ ground, context }: Scene): Promise<string> {
  let text = "";
  for await (const chunk of await exportLog(ground.operator, { scope: { trace: context.trace_id }, reason: "Drill" })) {
    text += chunk;
  }
  const verdict = await verifyExport(text.trimEnd().split("\n"), publicKeys());
  expectThat("What is wrong with the export", verdict.failure, undefined);
  return text;
}

export const customerErased: Drill = {
  title: "A customer erased, and the export checked",
  refunds: 1,
  erases: true,
  async play(scene) {
    const { customer_id, conversation_id } = scene.context;
    const name = "Robin Vasterling";
    scene.deedbook.message("customer", `My name is ${name}, and it arrived broken.`);
    const id = expectOutcome("The call", await scene.refund(scene.input), "done");
    await scene.expectOneTrace();
    const personal = [name, customer_id, conversation_id, scene.input.payment_id];
    const before = await exported(scene);
    expectThat(
      "Missing from the export before",
      personal.filter((text) => !before.includes(text)),
      [],
    );

    await erase(scene.ground.operator, { who: customer_id, reason: "Drill" });
    const after = (await exported(scene)) + JSON.stringify(await scene.events());
    expectThat(
      "Left in the export or the log",
      personal.filter((text) => after.includes(text)),
      [],
    );
    expectThat("The action's state afterwards", (await scene.deedbook.action(id)).state, "completed");
  },
};
