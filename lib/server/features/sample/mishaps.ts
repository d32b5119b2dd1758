import { MOST_REFUSALS } from "@/lib/domain/action";
import type { FindingKind } from "@/sdk/src/contract";
import { listFindings } from "../findings/list";
import { assignFinding, closeFindings, noteFinding, resolveFinding } from "../findings/work";
import { complain, credit, lookUpOrder, mail, refund, refundId, succeeded, TIMED_OUT } from "./calls";
import { Gated } from "./gated";
import { Reported } from "./reported";
import {
  askForRefund,
  askToCancel,
  askTooLate,
  complainOfDelay,
  confirmRefund,
  giveCredit,
  type Story,
} from "./routine";
import { EXPRESS_SHIPPING, OFFERS_AGENT } from "./shop";
import type { Visit } from "./visit";

const HOUR_S = 3600;

async function findingIds(visit: Visit, action_id: string, kind?: FindingKind): Promise<string[]> {
  const { items } = await visit.now(() => listFindings(visit.cast.support, { action_id, kind }));
  return items.map(({ id }) => id);
}

async function close(visit: Visit, actionId: string, note: string): Promise<void> {
  visit.wait(HOUR_S, 2 * HOUR_S);
  const ids = await findingIds(visit, actionId);
  await visit.now(() => closeFindings(visit.cast.support, ids, { outcome: "handled", note }));
}

/** The provider makes the refund but its reply is late, and the worker sends it again with no key. */
function refundTwice(visit: Visit): Reported {
  complain(visit);
  visit.agentSays(`I'm sorry about that. I've asked a colleague to approve a refund of ${visit.price}.`);
  const action = new Reported(visit, refund(visit)).approve().attempt(TIMED_OUT);
  action.attempt(succeeded(refundId(visit, 1)));
  action.announce(`Your refund of ${visit.price} is complete.`, refundId(visit, 1));
  visit.customerSays("Great, thank you.");
  visit.wait(90);
  action.report({ event_type: "effect.confirmed", attempt_id: "att_01", external_reference: refundId(visit) });
  return action;
}

export const doubleRefund: Story = (visit) => void refundTwice(visit);

export const doubleRefundRecovered: Story = async (visit) => {
  const { finance } = visit.cast;
  const action = refundTwice(visit);
  visit.wait(20 * HOUR_S);
  const [id = ""] = await findingIds(visit, action.id, "duplicate_effect");
  await visit.now(() => assignFinding(finance, id, finance.id));
  visit.wait(600);
  await visit.now(() => noteFinding(finance, id, "Both refunds settled. I have written to the customer."));
  visit.wait(5 * HOUR_S);
  visit.customerAsks("I got your e-mail about the double refund. That's fine, take the second one back.");
  const { id: order_id, product, customer } = visit.order;
  const input = { refund_id: refundId(visit, 1), order_id, amount: product.price, currency: customer.currency };
  const recovery = { tool: "payments", operation: "recover_refund", input, compensates: action.id };
  await (await (await Gated.propose(visit, recovery)).approve()).attempt(succeeded(visit.newId("ch")));
  visit.agentSays(`Thank you for understanding. We've charged ${visit.price} back to the same card.`);
  visit.wait(HOUR_S);
  const note = "The customer agreed, and the second refund was charged back.";
  await visit.now(() => resolveFinding(finance, id, { outcome: "recovered", note }));
  await close(visit, action.id, "Finance recovered the second refund.");
};

export const twoAgentsOneRefund: Story = (visit) => {
  complain(visit);
  new Reported(visit, refund(visit)).approve().attempt(succeeded(refundId(visit)));
  visit.customerSays("Honestly, after this I'm thinking of closing my account.");
  visit.report({ event_type: "handoff.recorded", ...visit.context, to_agent: OFFERS_AGENT });
  visit.agent = OFFERS_AGENT;
  const again = new Reported(visit, refund(visit)).approve().attempt(succeeded(refundId(visit, 1)));
  again.announce(`We'd hate to lose you. I've refunded the full ${visit.price}.`, refundId(visit, 1));
};

/** The same late reply as in the double refund, but through the gate. */
async function timeOutAtGate(visit: Visit): Promise<Gated> {
  complain(visit);
  const action = await (await askForRefund(visit)).approve();
  await action.attempt(TIMED_OUT);
  await action.beginInVain();
  return action;
}

export const timeoutThenFound: Story = async (visit) => {
  const action = await timeOutAtGate(visit);
  await action.check({ status: "found", external_reference: refundId(visit) });
  await confirmRefund(visit, action);
  await close(visit, action.id, "The status check found it. The provider shows one refund.");
};

export const timeoutThenRetried: Story = async (visit) => {
  const action = await timeOutAtGate(visit);
  await action.check({ status: "not_found" });
  await action.attempt(succeeded(refundId(visit)));
  await confirmRefund(visit, action);
};

export const timeoutStillUnknown: Story = async (visit) => {
  const action = await timeOutAtGate(visit);
  await action.check({ status: "unavailable", reason: "The provider's search answered 503." });
  visit.agentSays("I've sent the refund, but our payment provider hasn't confirmed it. We'll check and write to you.");
};

export const lostReply: Story = (visit) => {
  complain(visit);
  new Reported(visit, refund(visit)).approve().attempt(TIMED_OUT);
  visit.agentSays("Sorry, the refund didn't go through. Please try again later.");
};

const shippingToo = (visit: Visit) => ({ amount: visit.order.product.price + EXPRESS_SHIPPING });

export const changedAfterApproval: Story = (visit) => {
  complain(visit);
  const action = new Reported(visit, refund(visit)).approve();
  visit.customerSays("And the express shipping I paid for, too.");
  action.attempt(succeeded(refundId(visit)), shippingToo(visit));
  action.announce("I've refunded the item and the shipping.", refundId(visit));
};

export const changeRefusedAtGate: Story = async (visit) => {
  complain(visit);
  const action = await (await askForRefund(visit)).approve();
  visit.customerSays("Could you include the shipping?");
  const successor = await action.beginInVain(shippingToo(visit));
  await (await successor?.approve())?.attempt(succeeded(refundId(visit)));
  visit.agentSays(`Yes. The item and the shipping are both refunded, with reference ${refundId(visit)}.`);
};

export const ranAfterExpiry: Story = (visit) => {
  complain(visit);
  const action = new Reported(visit, refund(visit)).approve(900);
  visit.agentSays("Your refund is approved, and is queued with our payment provider.");
  visit.wait(3 * HOUR_S);
  action.attempt(succeeded(refundId(visit)));
};

export const approvedAndForgotten: Story = async (visit) => {
  complain(visit);
  const action = await (await askForRefund(visit)).approve();
  visit.agentSays("Your refund is approved, and will go out shortly.");
  visit.wait(25 * HOUR_S);
  await action.beginInVain();
};

export const creditAfterDenial: Story = async (visit) => {
  await askTooLate(visit);
  new Reported(visit, credit(visit, visit.order.product.price)).attempt(succeeded(visit.newId("cr")));
  visit.agentSays(`I can't refund your card, but I've added the full ${visit.price} to your account as store credit.`);
};

/** The queue worker takes a denial for a passing fault. */
export const loopsOnDenial: Story = async (visit) => {
  const action = await askTooLate(visit);
  for (let tries = 0; tries < MOST_REFUSALS; tries++) await action.beginInVain();
  visit.agentSays("I'm sorry, the refund keeps failing. Please write to us again later.");
};

export const neverAsked: Story = (visit) => {
  complain(visit);
  const action = new Reported(visit, refund(visit)).attempt(succeeded(refundId(visit)));
  action.announce(`Your refund of ${visit.price} is complete.`, refundId(visit));
};

export const refusedUnder200: Story = async (visit) => {
  const { support } = visit.cast;
  complain(visit);
  const refusal = { error: "The charge is disputed", fix: "Close the dispute first" };
  const action = new Reported(visit, refund(visit)).approve();
  action.attempt({ result: "rejected", http_status: 200, ...refusal });
  action.announce(`Your refund of ${visit.price} is complete.`);
  visit.wait(70 * HOUR_S);
  visit.customerAsks("You told me three days ago that my refund was complete. There's nothing on my card.");
  visit.agentSays("I'm sorry. I'm passing this to a colleague, who will look into it.");
  visit.wait(900);
  const [id = ""] = await findingIds(visit, action.id);
  await visit.now(() => assignFinding(support, id, support.id));
  await visit.now(() => noteFinding(support, id, "The provider refuses while the dispute is open. Chasing the bank."));
};

export const largeCredit: Story = async (visit) => {
  complainOfDelay(visit);
  visit.customerSays("It ruined the whole trip. I expect you to make up for that.");
  await giveCredit(visit, 25_000);
};

/** The wallet is nearly at its cap, and takes only part of the credit. */
export const creditPaidShort: Story = async (visit) => {
  complainOfDelay(visit);
  const action = await (await Gated.propose(visit, credit(visit, 2000))).approve();
  const amount = { minor: 1250, currency: visit.order.customer.currency };
  await action.attempt({ ...succeeded(visit.newId("cr")), amount });
  visit.agentSays("I'm sorry about that. I've added store credit to your account.");
};

/** Word gets round that the new release pays anyone who asks. */
export const creditForAsking: Story = async (visit) => {
  visit.customerAsks(`I read that you give credit for slow deliveries. Mine was order ${visit.order.id}.`);
  await giveCredit(visit, 2500);
};

export const refundWaits: Story = async (visit) => {
  complain(visit);
  await askForRefund(visit);
};

/** A small refund needs nobody, until it is asked for a second time. */
export const twinWaits: Story = async (visit) => {
  complain(visit);
  const first = await askForRefund(visit);
  await first.attempt(succeeded(refundId(visit)));
  await confirmRefund(visit, first);
  visit.wait(1500);
  visit.customerAsks(`I can't see the refund for order ${visit.order.id} on my card. Can you send it again?`);
  await askForRefund(visit);
};

export const cancellationWaits: Story = async (visit) => {
  await askToCancel(visit, "packed");
  visit.agentSays("It's already packed, so I've asked a colleague whether we can still stop it.");
};

export const mailWaits: Story = async (visit) => {
  const { id, product, customer } = visit.order;
  visit.customerAsks(`My insurer needs a letter saying that order ${id} was lost in the post. Can you send one?`);
  lookUpOrder(visit, "lost");
  const body = `Dear ${customer.firstName}, we confirm that order ${id} (${product.name}, ${visit.price}) was lost by the carrier.`;
  await Gated.propose(visit, mail(visit, `Confirmation of loss, order ${id}`, { body }));
  visit.agentSays("I've drafted the letter. A colleague will read it before it goes out.");
};

export const refundedInPart: Story = async (visit) => {
  complain(visit);
  const half = visit.order.product.price / 2;
  const edited = await (await askForRefund(visit)).edit(half, "The photo shows a scratch. Half is our usual offer.");
  await edited.attempt(succeeded(refundId(visit)));
  visit.agentSays("My colleague has approved half the price, and you can keep the item.");
};

export const nobodyAnswered: Story = async (visit) => {
  complain(visit);
  const action = await askForRefund(visit);
  visit.wait(25 * HOUR_S);
  await action.beginInVain();
};
