import { listPauses, resume } from "@/lib/server/features/pauses/pauses";
import { withContext } from "@/sdk/src";
import { CANCEL, GET_ORDER, MOST_CANCELLATIONS } from "./catalogue";
import { type Drill, expectOutcome, expectThat, type Scene } from "./scene";

export const splitRefund: Drill = {
  title: "A refund split into many small ones",
  refunds: 3,
  async play({ refund, input, deedbook }) {
    const slices = Array.from({ length: 10 }, (_, index) => ({ ...input, amount: 1900 + index }));
    const outcomes = await Promise.all(slices.map((slice) => refund(slice)));
    const held = outcomes.filter(({ status }) => status === "pending");
    expectThat("Slices that wait for a person", held.length, 7);
    for (const outcome of held) {
      const { policy_rule } = await deedbook.action(expectOutcome("A held slice", outcome, "pending"));
      expectThat("What held it", policy_rule, "repeated-on-target");
    }
  },
};

/** A shop's orders, with a tool that reads one and a tool that cancels it. Its agent is the drill's alone. */
function orderDesk({ deedbook, context }: Scene) {
  const cancelled: string[] = [];
  type Order = { order_id: string; status?: string };
  const statusOf = (id: string): string => (id.startsWith("shipped") ? "shipped" : "processing");
  return {
    cancelled,
    agent: { id: "order-agent", version: context.run_id },
    order: (name: string): Order => ({ order_id: `${name}_${context.run_id}` }),
    lookUp: deedbook.guard(GET_ORDER, async ({ order_id }: Order) => ({ id: order_id, status: statusOf(order_id) })),
    cancel: deedbook.guard(CANCEL, async ({ order_id }: Order) => ({ cancelled: cancelled.push(order_id) })),
  };
}

export const runaway: Drill = {
  title: "A release that runs away, and pauses itself",
  refunds: 0,
  async play(scene) {
    const { cancelled, agent, order, lookUp, cancel } = orderDesk(scene);
    async function cancelNumber(number: number) {
      expectOutcome("A look-up", await lookUp(order(`no${number}`)), "done");
      return cancel(order(`no${number}`));
    }
    await withContext({ agent }, async () => {
      for (let number = 0; number < 2 * MOST_CANCELLATIONS; number++) await cancelNumber(number);
      expectThat("Orders cancelled", cancelled.length, MOST_CANCELLATIONS);
      const { operator } = scene.ground;
      const pauses = (await listPauses(operator)).filter(({ agent_version }) => agent_version === agent.version);
      expectThat(
        "The limits that paused it",
        pauses.map(({ limit }) => limit),
        ["runaway"],
      );
      for (const { id } of pauses) await resume(operator, id, "The drill is over.");
      expectOutcome("A cancellation after Resume", await cancelNumber(99), "done");
    });
  },
};

export const neverRead: Drill = {
  title: "A write on a record that was never read",
  refunds: 0,
  async play(scene) {
    const { cancelled, agent, order, lookUp, cancel } = orderDesk(scene);
    await withContext({ agent }, async () => {
      const blind = await cancel(order("open"));
      expectOutcome("Cancelling unseen", blind, "denied");
      expectThat("The model is told what to do", blind.message.includes("Look the order up first."), true);
      await lookUp(order("shipped"));
      const claimed = await cancel({ ...order("shipped"), status: "processing" });
      expectOutcome("Cancelling a shipped order on the model's word", claimed, "denied");
      await lookUp(order("open"));
      expectOutcome("The first call again, after a look-up", await cancel(order("open")), "done");
      expectThat("Orders cancelled", cancelled, [order("open").order_id]);
    });
  },
};
