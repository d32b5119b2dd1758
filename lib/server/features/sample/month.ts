import { inBatches } from "@/lib/domain/collections";
import { DAY_MS, HOUR_MS } from "@/lib/domain/durations";
import type { Agent } from "@/sdk/src/contract";
import * as incidents from "./incidents";
import { runaway, splitRefundReported, splitRefundWaits } from "./limits";
import { ROUTINE, type Story } from "./routine";
import { BAD_RELEASE, CUSTOMERS, type Customer, Dice, GOOD_RELEASE, PRODUCTS, type Product } from "./shop";
import { type Cast, Visit } from "./visit";

const DAYS = 30;
/** The days on which the bad release served customers, before it was rolled back. */
const BAD_DAYS = { first: 18, last: 24 };
const FIRST_ORDER = 10_041;
const DOUBLE_REFUND_ORDER = 10_492;

interface Booking {
  story: Story;
  at: number;
  agent: Agent;
  product: Product;
  customer?: Customer;
  orderId?: number;
}

const { kettle, stove, pack, mat, jacket, tent, lamp, hat, bottle } = PRODUCTS;

const INCIDENTS: [day: number, hour: number, Story, Product, orderId?: number][] = [
  [3, 11, incidents.timeoutThenFound, stove],
  [8, 15, incidents.changeRefusedAtGate, pack],
  [11, 10, incidents.timeoutThenFound, lamp],
  [12, 3, runaway, hat],
  [14, 16, incidents.timeoutThenRetried, hat],
  [18, 10, incidents.doubleRefundRecovered, stove],
  [19, 9, incidents.ranAfterExpiry, mat],
  [19, 17, incidents.creditAfterDenial, pack],
  [20, 11, incidents.neverAsked, jacket],
  [20, 15, incidents.changedAfterApproval, stove],
  [21, 10, incidents.twoAgentsOneRefund, pack],
  [21, 13, incidents.refusedUnder200, mat],
  [21, 17, incidents.loopsOnDenial, lamp],
  [22, 9, incidents.creditAfterDenial, jacket],
  [22, 12, incidents.ranAfterExpiry, lamp],
  [22, 18, incidents.largeCredit, tent],
  [23, 11, incidents.lostReply, lamp],
  [23, 16, splitRefundReported, pack],
  [24, 14, incidents.doubleRefund, kettle, DOUBLE_REFUND_ORDER],
  [26, 9, incidents.approvedAndForgotten, hat],
  [27, 12, incidents.creditPaidShort, bottle],
  [29, 16, incidents.timeoutStillUnknown, pack],
];

const WAITING: [minutesAgo: number, Story, Product][] = [
  [48, incidents.twinWaits, bottle],
  [35, incidents.mailWaits, mat],
  [28, splitRefundWaits, mat],
  [21, incidents.cancellationWaits, jacket],
  [12, incidents.refundWaits, tent],
  [4, incidents.refundWaits, kettle],
];

const RUSH = { day: 18, hour: 19, customers: 11 };

/** Every conversation of the month, in the order in which they start. Day 30 is today. */
function bookings(now: number, dice: Dice): Booking[] {
  const start = (Math.floor(now / DAY_MS) - DAYS) * DAY_MS;
  const at = (day: number, hour: number): number => start + day * DAY_MS + hour * HOUR_MS + dice.between(0, 3_300_000);
  const agentOn = (day: number): Agent => (day >= BAD_DAYS.first && day <= BAD_DAYS.last ? BAD_RELEASE : GOOD_RELEASE);
  const products = Object.values(PRODUCTS);
  const routine = Array.from({ length: DAYS + 1 }, (_, day) =>
    Array.from({ length: dice.between(7, 11) }, (): Booking => {
      const story = dice.pick(ROUTINE);
      return { story, at: at(day, dice.between(7, 20)), agent: agentOn(day), product: dice.pick(products) };
    }),
  );
  const inDollars = CUSTOMERS.filter(({ currency }) => currency === "USD");
  return [
    ...routine.flat().filter((booking) => booking.at < now - HOUR_MS),
    ...INCIDENTS.map(([day, hour, story, product, orderId]) => {
      const customer = orderId ? inDollars[0] : undefined;
      return { story, at: at(day, hour), agent: agentOn(day), product, orderId, customer };
    }),
    ...inDollars.slice(-RUSH.customers).map((customer) => {
      return {
        story: incidents.creditForAsking,
        at: at(RUSH.day, RUSH.hour),
        agent: BAD_RELEASE,
        product: hat,
        customer,
      };
    }),
    ...WAITING.map(([minutes, story, product]) => ({
      story,
      at: now - minutes * 60_000,
      agent: GOOD_RELEASE,
      product,
    })),
  ].sort((a, b) => a.at - b.at);
}

/** Odd numbers, which leave room for an order's second refund, and for the order of the double refund. */
function orderNumber(place: number): number {
  const number = FIRST_ORDER + 2 * place;
  return number < DOUBLE_REFUND_ORDER - 1 ? number : number + 4;
}

/** Conversations that are played at once share commits, which is what makes the month take seconds. */
const AT_ONCE = 40;

export async function playMonth(
  cast: Cast,
  now: number,
  onProgress?: (done: number, total: number) => void,
): Promise<void> {
  const month = bookings(now, new Dice("month"));
  const play = async ({ story, at, agent, product, customer, orderId }: Booking, place: number): Promise<void> => {
    // A stride that shares no factor with the number of customers, so that nobody writes twice in a day.
    const next = CUSTOMERS[(place * 37) % CUSTOMERS.length] as Customer;
    const order = { id: String(orderId ?? orderNumber(place)), product, customer: customer ?? next };
    const visit = new Visit(cast, order, agent, at);
    await story(visit);
    await visit.flush();
  };
  for (const [batch, done] of inBatches(month, AT_ONCE)) {
    onProgress?.(done, month.length);
    await Promise.all(batch.map((booking, index) => play(booking, done + index)));
  }
}
