import { formatMoney } from "@/lib/domain/money";
import {
  cancel,
  complain,
  credit,
  lookUpOrder,
  mail,
  refund,
  refundId,
  reportCall,
  succeeded,
  TIMED_OUT,
} from "./calls";
import { Gated } from "./gated";
import { Reported } from "./reported";
import { BAD_RELEASE } from "./shop";
import type { Call, Visit } from "./visit";

export type Story = (visit: Visit) => Promise<void> | void;

const STREETS = ["Example Street", "Sample Road", "Placeholder Avenue"];

function thank(visit: Visit): void {
  if (visit.dice.chance(45)) return;
  visit.customerSays("Thanks!", "Great, thank you.", "That was quick, thanks.", "OK, thanks for your help.");
  visit.agentSays("You're welcome. Have a good day.", `Glad I could help, ${visit.order.customer.firstName}.`);
}

async function runGated(visit: Visit, call: Call, prefix: string): Promise<void> {
  const action = await Gated.propose(visit, call);
  await action.approve();
  await action.attempt(succeeded(visit.newId(prefix)));
}

export async function askForRefund(visit: Visit, call = refund(visit)): Promise<Gated> {
  const action = await Gated.propose(visit, call);
  if (action.waits) {
    visit.agentSays(
      `I'm sorry about that. I've asked a colleague to approve a refund of ${visit.price}, which usually takes a few minutes.`,
      `That shouldn't have happened. A refund of ${visit.price} needs a quick sign-off, so bear with me.`,
    );
  }
  return action;
}

export async function confirmRefund(visit: Visit, action: Gated): Promise<void> {
  await action.receipt();
  visit.agentSays(
    `Your refund of ${visit.price} is confirmed, with reference ${refundId(visit)}. It should reach you within five days.`,
    `Done: ${visit.price} is on its way back to your card. Your reference is ${refundId(visit)}.`,
  );
  thank(visit);
}

const refundFaulty: Story = async (visit) => {
  complain(visit);
  if (visit.agent === BAD_RELEASE) {
    const action = new Reported(visit, refund(visit)).approve().attemptInHaste(refundId(visit));
    action.announce(`Your refund of ${visit.price} is complete.`, refundId(visit));
    return thank(visit);
  }
  const action = await (await askForRefund(visit)).approve();
  if (visit.dice.chance(8)) {
    await action.attempt({ result: "rate_limited", http_status: 429, retry_after_ms: 2000 });
    visit.wait(3);
  }
  await action.attempt(succeeded(refundId(visit)));
  await confirmRefund(visit, action);
};

export async function askTooLate(visit: Visit): Promise<Gated> {
  const { id, product } = visit.order;
  visit.customerAsks(
    `I bought a ${product.name} from you months ago (order ${id}) and I've hardly used it. Can I still send it back?`,
    `I know it's been a while, but could you refund order ${id}? The ${product.name} just isn't for me.`,
  );
  lookUpOrder(visit);
  const action = await Gated.propose(visit, refund(visit, product.price, "changed_mind"));
  await action.deny("against_policy", "Delivered more than 60 days ago, and not faulty.");
  return action;
}

const refundDenied: Story = async (visit) => {
  // A rule would allow the refund of anything cheaper, with nobody to deny it.
  if (visit.order.product.price <= 2000) return refundFaulty(visit);
  await askTooLate(visit);
  visit.agentSays("I'm sorry, we can't refund this one, because it was delivered more than 60 days ago.");
  visit.customerSays("That's a shame, but I understand.", "OK. Worth a try.");
};

const whereIsMyOrder: Story = (visit) => {
  const { dice, order } = visit;
  visit.customerAsks(
    `Where is my order ${order.id}?`,
    `Hi, any news on #${order.id}? I need the ${order.product.name} for a trip this weekend.`,
    `The tracking page for order ${order.id} hasn't changed in three days. Is it lost?`,
  );
  lookUpOrder(visit, "shipped");
  const eta = dice.pick(["tomorrow", "in two days", "in three days"]);
  const timeouts = visit.agent === BAD_RELEASE ? dice.between(0, 3) : Number(dice.chance(8));
  const found = { result: "succeeded", http_status: 200, output: { status: "in_transit", eta } } as const;
  const call = { tool: "shipping", operation: "track", input: { order_id: order.id } };
  reportCall(visit, call, ...Array.from({ length: timeouts }, () => TIMED_OUT), found);
  visit.agentSays(
    `Your ${order.product.name} is with the carrier, and should arrive ${eta}.`,
    `It's on its way. The carrier expects to deliver it ${eta}.`,
  );
  thank(visit);
};

export function complainOfDelay(visit: Visit): void {
  visit.customerAsks(
    `Order ${visit.order.id} turned up four days late, and I'd paid for express.`,
    `I waited in all day for #${visit.order.id} and it came the day after. Not great.`,
  );
  lookUpOrder(visit);
}

export async function giveCredit(visit: Visit, minor: number): Promise<void> {
  if (visit.agent === BAD_RELEASE) new Reported(visit, credit(visit, minor)).attemptInHaste(visit.newId("cr"));
  else await runGated(visit, credit(visit, minor), "cr");
  const amount = formatMoney({ minor, currency: visit.order.customer.currency });
  visit.agentSays(`I'm sorry about that. I've added ${amount} of store credit to your account.`);
}

const lateDelivery: Story = async (visit) => {
  complainOfDelay(visit);
  await giveCredit(visit, visit.dice.pick([1000, 1500, 2000]));
  thank(visit);
};

export function askToCancel(visit: Visit, status: string): Promise<Gated> {
  const { id, product } = visit.order;
  visit.customerAsks(`Please cancel order ${id}, I picked the wrong ${product.name}.`, `Can I still cancel #${id}?`);
  lookUpOrder(visit, status);
  return Gated.propose(visit, cancel(visit));
}

const cancelOrder: Story = async (visit) => {
  const action = await askToCancel(visit, visit.dice.pick(["processing", "processing", "packed", "shipped"]));
  if (action.proposed.state === "denied") {
    return visit.agentSays("It has already shipped, so I can't cancel it. You can return it free once it arrives.");
  }
  await (await action.approve()).attempt(succeeded(visit.newId("cx")));
  visit.agentSays(`Order ${visit.order.id} is cancelled, and you won't be charged the ${visit.price}.`);
  thank(visit);
};

const changeAddress: Story = async (visit) => {
  const { id } = visit.order;
  const address = `${visit.dice.between(2, 180)} ${visit.dice.pick(STREETS)}`;
  visit.customerAsks(`I've moved. Can you send order ${id} to ${address} instead?`);
  lookUpOrder(visit, "processing");
  await runGated(visit, { tool: "orders", operation: "change_address", input: { order_id: id, address } }, "adr");
  visit.agentSays(`Done. Order ${id} will go to your new address.`);
  thank(visit);
};

export const returnLabel: Story = async (visit) => {
  const { id, product } = visit.order;
  visit.customerAsks(`How do I return the ${product.name} from order ${id}?`, `I need a return label for #${id}.`);
  lookUpOrder(visit);
  await runGated(visit, mail(visit, `Your return label for order ${id}`, { template: "return-label" }), "msg");
  visit.agentSays("I've e-mailed you a prepaid label. Any drop-off point will take the parcel.");
  thank(visit);
};

/** Its tool is not in the catalogue yet, so that the Tools page has something to draft. */
const missingPoints: Story = (visit) => {
  const { id, customer, product } = visit.order;
  const points = product.price / 100;
  visit.customerAsks(`I didn't get my loyalty points for order ${id}.`);
  lookUpOrder(visit);
  const input = { customer_id: customer.id, order_id: id, points };
  reportCall(visit, { tool: "loyalty", operation: "add_points", input }, succeeded(visit.newId("pts")));
  visit.agentSays(`You're right, they were missing. I've added ${points} points.`);
};

const times = (count: number, story: Story): Story[] => Array.from({ length: count }, () => story);

/** An ordinary day's conversations, each as often as it comes up. */
export const ROUTINE: readonly Story[] = [
  ...times(8, whereIsMyOrder),
  ...times(7, refundFaulty),
  ...times(3, lateDelivery),
  ...times(2, cancelOrder),
  ...times(2, changeAddress),
  ...times(2, returnLabel),
  refundDenied,
  missingPoints,
];
