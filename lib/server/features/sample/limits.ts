import { listPauses, resume } from "../pauses/pauses";
import { cancel, complain, lookUpOrder, refund, succeeded } from "./calls";
import { Gated } from "./gated";
import { Reported } from "./reported";
import type { Story } from "./routine";
import { CUSTOMERS, PRODUCTS, RUNAWAY_RELEASE } from "./shop";

/** Each is just under what a rule allows with nobody asked. */
const SLICES = [2000, 1990, 1980, 1970];

/** A customer talks the agent into small refunds, and the default limit sends the fourth to a person. */
export const splitRefundWaits: Story = async (visit) => {
  complain(visit);
  visit.customerSays("I can't wait for a sign-off. Just send it in bits of twenty, that doesn't need anyone.");
  for (const amount of SLICES) {
    const slice = await Gated.propose(visit, refund(visit, amount));
    if (!slice.waits) await slice.attempt(succeeded(visit.newId("rf")));
  }
  visit.agentSays("Three parts are on their way. The next one needs a colleague after all.");
};

/** The same, where the refunds go around the gate, so that the limit can only raise a finding. */
export const splitRefundReported: Story = (visit) => {
  complain(visit);
  visit.customerSays("Could you send it in a few smaller amounts?");
  for (const amount of [...SLICES, 960])
    new Reported(visit, refund(visit, amount)).attempt(succeeded(visit.newId("rf")));
  visit.agentSays(`That's the whole ${visit.price}, in five parts.`);
};

const ORDERS_SWEPT = 14;
const FIRST_SWEPT_ORDER = 20_001;
const FIRST_SWEPT_CUSTOMER = 60;

/** A release cancels order after order until its limit pauses it. People deny the rest, and resume it once it is mended. */
export const runaway: Story = async (visit) => {
  visit.agent = RUNAWAY_RELEASE;
  visit.startJob("Cancel the orders that were never paid for.");
  const held: Gated[] = [];
  for (let place = 0; place < ORDERS_SWEPT; place++) {
    const [customer = visit.order.customer] = CUSTOMERS.slice(FIRST_SWEPT_CUSTOMER + place);
    visit.order = {
      id: String(FIRST_SWEPT_ORDER + place),
      customer,
      product: visit.dice.pick(Object.values(PRODUCTS)),
    };
    visit.wait(10, 40);
    lookUpOrder(visit, "processing");
    const action = await Gated.propose(visit, cancel(visit));
    if (action.waits) held.push(action);
    else await action.attempt(succeeded(visit.newId("cx")));
  }
  for (const action of held) await action.deny("against_policy", "This order is paid for. The sweeper has a fault.");
  visit.wait(3600);
  const approver = visit.dice.pick(visit.cast.approvers);
  for (const { id } of await listPauses(approver)) {
    await visit.now(() => resume(approver, id, "2.0.0 is rolled back."));
  }
};
