import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { amountIn, capAsTyped, whyCapped } from "@/lib/domain/notifications/chat-cap";

test.each([
  ["500 USD", { minor: 50_000, currency: "USD" }],
  ["eur 49.9", { minor: 4990, currency: "EUR" }],
  ["9000JPY", { minor: 9000, currency: "JPY" }],
  ["0 AIR_MILES", { minor: 0, currency: "AIR_MILES" }],
  ...["500", "USD", "$500", "-5 USD", "USD -5", "0.5 JPY", "1 500 USD", "1e3 USD", "5 US", "5 USD EUR"].map((typed) => [
    typed,
    undefined,
  ]),
])("a cap of %s", (typed, amount) => {
  expect(amountIn(typed)).toEqual(amount);
});

test("a cap reads back as it is shown", () => {
  const money = fc.record({ minor: fc.maxSafeNat(), currency: fc.constantFrom("USD", "JPY", "KWD", "MILES") });
  fc.assert(
    fc.property(money, (most) => void expect(amountIn(capAsTyped([most]))).toEqual(most)),
    { seed: 1 },
  );
});

test("a cap holds what it cannot measure and a large negative amount, but not a tool that has no amount", () => {
  const cap = [{ minor: 5000, currency: "USD" }];
  expect(whyCapped(cap, null, true)).toBe("its amount is unknown");
  expect(whyCapped(cap, { minor: -5001, currency: "USD" }, true)).toContain("at most $50.00");
  expect([whyCapped(cap, null, false), whyCapped([], null, true)]).toEqual([undefined, undefined]);
});

test("Slack's libraries are loaded only through the two files that are imported lazily", () => {
  const sources = ["app", "cli", "components", "lib"]
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`))
    .filter((path) => /\.tsx?$/.test(path));
  const loadsThem = /^import (?!type )[^;]*"(?:@slack\/[\w-]+|[^"]*\/(?:web|socket)-client)";/m;
  expect(sources.filter((path) => loadsThem.test(readFileSync(path, "utf8"))).sort()).toEqual([
    "lib/server/features/notifications/slack/socket-client.ts",
    "lib/server/features/notifications/slack/web-client.ts",
  ]);
});
