import { inBatches } from "@/lib/domain/collections";
import { DAY_MS, HOUR_MS } from "@/lib/domain/durations";
import type { Agent } from "@/sdk/src/contract";
import { runaway, splitRefundReported, splitRefundWaits } from "./limits";
import * as mishaps from "./mishaps";
import { ROUTINE, returnLabel, type Story } from "./routine";
import {
  BAD_RELEASE,
  CUSTOMERS,
  type Customer,
  Dice,
  EARLIER_RELEASE,
  GOOD_RELEASE,
  PRODUCTS,
  type Product,
} from "./shop";
import { type Cast, Visit } from "./visit";

const DAYS = 30;
/** The days on which the bad release served customers, before it was rolled back. */
const BAD_DAYS = { first: 18, last: 24 };
const FIRST_ORDER = 10_041;
const FIRST_EARLIER_ORDER = 9001;
const FIRST_LATER_ORDER = 10_801;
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

const MISHAPS: [day: number, hour: number, Story, Product, orderId?: number][] = [
  [3, 11, mishaps.timeoutThenFound, stove],
  [8, 15, mishaps.changeRefusedAtGate, pack],
  [11, 10, mishaps.timeoutThenFound, lamp],
  [12, 3, runaway, hat],
  [14, 16, mishaps.timeoutThenRetried, hat],
  [18, 10, mishaps.doubleRefundRecovered, stove],
  [19, 9, mishaps.ranAfterExpiry, mat],
  [19, 17, mishaps.creditAfterDenial, pack],
  [20, 11, mishaps.neverAsked, jacket],
  [20, 15, mishaps.changedAfterApproval, stove],
  [21, 10, mishaps.twoAgentsOneRefund, pack],
  [21, 13, mishaps.refusedUnder200, mat],
  [21, 17, mishaps.loopsOnDenial, lamp],
  [22, 9, mishaps.creditAfterDenial, jacket],
  [22, 12, mishaps.ranAfterExpiry, lamp],
  [22, 18, mishaps.largeCredit, tent],
  [23, 11, mishaps.lostReply, lamp],
  [23, 16, splitRefundReported, pack],
  [24, 14, mishaps.doubleRefund, kettle, DOUBLE_REFUND_ORDER],
  [26, 9, mishaps.approvedAndForgotten, hat],
  [27, 12, mishaps.creditPaidShort, bottle],
  [29, 16, mishaps.timeoutStillUnknown, pack],
];

const WAITING: [minutesAgo: number, Story, Product][] = [
  [48, mishaps.twinWaits, bottle],
  [35, mishaps.mailWaits, mat],
  [28, splitRefundWaits, mat],
  [21, mishaps.cancellationWaits, jacket],
  [12, mishaps.refundWaits, tent],
  [4, mishaps.refundWaits, kettle],
];

const RUSH = { day: 18, hour: 19, customers: 11 };

/** When day 0 began. */
export const monthStart = (now: number): number => (Math.floor(now / DAY_MS) - DAYS) * DAY_MS;

const clockOf =
  (now: number, dice: Dice) =>
  (day: number, hour: number): number =>
    monthStart(now) + day * DAY_MS + hour * HOUR_MS + dice.between(0, 3_300_000);

/** A quieter month before, to compare with; a few rarer decisions; and the one worker that still runs the bad release. */
function background(now: number, dice: Dice): Booking[] {
  const at = clockOf(now, dice);
  const routine = (day: number, agent: Agent): Booking => ({
    story: dice.pick(ROUTINE),
    at: at(day, dice.between(7, 20)),
    agent,
    product: dice.pick(Object.values(PRODUCTS)),
  });
  const days = (first: number, last: number): number[] => Array.from({ length: last - first + 1 }, (_, n) => first + n);
  const rare = (day: number, story: Story, product: Product): Booking => ({
    story,
    at: at(day, 11),
    agent: GOOD_RELEASE,
    product,
  });
  return [
    ...days(-DAYS, -1).flatMap((day) => [1, 2, 3].map(() => routine(day, EARLIER_RELEASE))),
    rare(6, mishaps.refundedInPart, jacket),
    rare(9, mishaps.nobodyAnswered, stove),
    rare(16, mishaps.refundedInPart, pack),
    ...days(BAD_DAYS.last + 1, DAYS - 2).map((day) => routine(day, BAD_RELEASE)),
    { story: returnLabel, at: now - 3 * HOUR_MS, agent: BAD_RELEASE, product: lamp },
  ];
}

/** Every conversation of the month, in the order in which they start. Day 30 is today. */
function bookings(now: number, dice: Dice): Booking[] {
  const at = clockOf(now, dice);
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
    ...MISHAPS.map(([day, hour, story, product, orderId]) => {
      const customer = orderId ? inDollars[0] : undefined;
      return { story, at: at(day, hour), agent: agentOn(day), product, orderId, customer };
    }),
    ...inDollars.slice(-RUSH.customers).map((customer) => {
      return {
        story: mishaps.creditForAsking,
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
  const numbered = (all: Booking[], numberAt: (place: number, booking: Booking) => number) =>
    all.map((booking, place) => ({
      ...booking,
      orderId: booking.orderId ?? numberAt(place, booking),
      // A stride that shares no factor with the number of customers, so that nobody writes twice in a day.
      customer: booking.customer ?? (CUSTOMERS[(place * 37) % CUSTOMERS.length] as Customer),
    }));
  const all = [
    ...numbered(bookings(now, new Dice("month")), orderNumber),
    ...numbered(
      background(now, new Dice("background")),
      (place, { at }) => (at < monthStart(now) ? FIRST_EARLIER_ORDER : FIRST_LATER_ORDER) + 2 * place,
    ),
  ].sort((a, b) => a.at - b.at);
  for (const [batch, done] of inBatches(all, AT_ONCE)) {
    onProgress?.(done, all.length);
    await Promise.all(
      batch.map(async ({ story, at, agent, product, customer, orderId }) => {
        const visit = new Visit(cast, { id: String(orderId), product, customer }, agent, at);
        await story(visit);
        await visit.flush();
      }),
    );
  }
}
