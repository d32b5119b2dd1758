import { hash } from "node:crypto";

/** Numbers that look random and are the same on every run. */
export class Dice {
  private rolls = 0;

  constructor(private readonly seed: string) {}

  hex(length: number): string {
    return hash("sha256", `${this.seed} ${this.rolls++}`).slice(0, length);
  }

  /** A whole number, both ends included. */
  between(least: number, most: number): number {
    return least + (Number.parseInt(this.hex(8), 16) % (most - least + 1));
  }

  chance(percent: number): boolean {
    return this.between(1, 100) <= percent;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.between(0, items.length - 1)] as T;
  }
}

export interface Customer {
  id: string;
  firstName: string;
  email: string;
  tenant: string;
  currency: string;
}

export interface Product {
  name: string;
  price: number;
  /** What is wrong with it, in a customer's words. */
  fault: string;
}

export interface Order {
  id: string;
  customer: Customer;
  product: Product;
}

const FIRST_NAMES = "Alex Bea Chidi Dev Elif Femi Greta Hana Ivan Jo Kenji Lena Mateo Noor Omar Pia".split(" ");
const LAST_NAMES = "Alder Birch Cedar Elm Hazel Larch Maple Rowan Willow".split(" ");

export const CUSTOMERS: Customer[] = LAST_NAMES.flatMap((last, row) =>
  FIRST_NAMES.map((firstName, column) => ({
    id: `cus_${2100 + row * FIRST_NAMES.length + column}`,
    firstName,
    email: `${firstName}.${last}@example.com`.toLowerCase(),
    ...((row + column) % 5 === 4 ? { tenant: "store-eu", currency: "EUR" } : { tenant: "store-us", currency: "USD" }),
  })),
);

export const PRODUCTS = {
  mug: { name: "enamel mug", price: 1400, fault: "arrived with a chipped rim" },
  pegs: { name: "tent peg set", price: 1200, fault: "is two pegs short" },
  bottle: { name: "water bottle", price: 1900, fault: "leaks at the cap" },
  hat: { name: "wool hat", price: 2600, fault: "came in the wrong colour" },
  lamp: { name: "headlamp", price: 3400, fault: "won't hold a charge" },
  kettle: { name: "camp kettle", price: 4800, fault: "has a dent in the side" },
  stove: { name: "camp stove", price: 6200, fault: "won't light" },
  pack: { name: "daypack", price: 8900, fault: "has a broken zip" },
  mat: { name: "sleeping mat", price: 11_500, fault: "goes flat overnight" },
  jacket: { name: "rain jacket", price: 16_800, fault: "lets water in at the seams" },
  tent: { name: "two-person tent", price: 32_900, fault: "came with a cracked pole" },
} satisfies Record<string, Product>;

export const EXPRESS_SHIPPING = 1200;

export const EARLIER_RELEASE = { id: "support-agent", version: "3.0.4", prompt_version: "support-13" };
export const GOOD_RELEASE = { id: "support-agent", version: "3.1.0", prompt_version: "support-14" };
/** It moved refunds and credits to a queue worker that goes around the gate and only reports. */
export const BAD_RELEASE = { id: "support-agent", version: "3.2.0", prompt_version: "support-15" };
export const OFFERS_AGENT = { id: "retention-offers", version: "1.4.0" };
/** It cancels orders that were never paid for. This release takes every open order for one. */
export const RUNAWAY_RELEASE = { id: "order-sweeper", version: "2.0.0" };
