import { expect, test } from "vitest";
import { findHits } from "@/app/w/[workspace]/search/find-hits";
import { tookEffectWords } from "@/lib/domain/totals";
import { links } from "@/lib/links";
import { propose } from "@/lib/server/core/gate";
import { recordEvents } from "@/lib/server/core/record/record";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { erase } from "@/lib/server/features/privacy/erase";
import { loadProfile } from "@/lib/server/features/profiles/profile";
import { findCustomer, findTargetSubject } from "@/lib/server/features/profiles/subjects";
import { listActions } from "@/lib/server/features/reads/action-list";
import { caseJson } from "../../support/cases";
import { call } from "../../support/findings";
import { openTestInstall } from "../../support/install";
import { newWorkspace } from "../../support/people";

await openTestInstall();
const team = await newWorkspace();
const { operator } = team;
const limit = {
  id: "per-customer",
  kinds: ["refund"],
  per: ["customer"],
  within_s: 86_400,
  max_amount: { USD: 10_000 },
};
await applyCatalogue(operator, { ...caseJson("tools.json"), limits: [limit] });

const ago = (minutes) => ({ occurred_at: new Date(Date.now() - minutes * 60_000).toISOString() });
const says = (ids, text) => ({ event_type: "message.recorded", role: "customer", text, ...ids, ...ago(60) });
const refund = (id, order_id, amount, more) =>
  call(
    id,
    "payments.create_refund",
    { payment_id: `pay_${order_id}`, order_id, amount, currency: "USD" },
    { external_reference: `rf_${id}`, ...ago(30), ...more },
  );
const look = (id, order_id, more) => call(id, "orders.get", { order_id }, { ...ago(1), ...more });

const [first, second] = ["first", "second"].map((conversation_id) => ({ conversation_id, customer_id: "cus_mia" }));
const { rejected } = await recordEvents(operator, [
  says(first, "Order 1001 is dented. I am mia@example.com"),
  refund("paid", "1001", 4800, { ...first, attempt_id: "1" }),
  refund("paid", "1001", 4800, { ...first, attempt_id: "2", event_id: "again", external_reference: "rf_again" }),
  says(second, "Where is my refund?"),
  look("looked", "1001", second),
  // Only its conversation names the customer, and no action has this order as its target.
  refund("unnamed", "2002", 500, { conversation_id: "second", ...ago(40) }),
  refund("old", "3003", 700, { ...second, ...ago(3000) }),
  // These two hold the order's number, and are not about the order.
  call("namesake", "wallet.issue_credit", { account: "wallet_1001", user_id: "1001", amount: 100, currency: "USD" }),
  says({ conversation_id: "other", customer_id: "ann@example.com" }, "My order is not 1001"),
  call("outside", "shipping.resend", { order_id: "1001" }, ago(35)),
  refund("eu", "4004", 100, { tenant_id: "eu" }),
  refund("us", "4004", 200, { tenant_id: "us" }),
  says({ conversation_id: "leaving", customer_id: "cus_gone" }, "Bye from gone@example.com"),
  look("last-look", "5005", { conversation_id: "leaving", customer_id: "cus_gone" }),
  refund("last", "5005", 900, { conversation_id: "leaving", customer_id: "cus_gone" }),
]);
expect(rejected).toEqual([]);

const actionsOf = async ({ filter }) => (await listActions(operator, filter)).items.map((row) => row.actionId).sort();

test("a customer's page has all that was done for them, across conversations", async () => {
  const mia = await findCustomer(operator, "cus_mia");
  const profile = await loadProfile(operator, mia);
  expect(await actionsOf(mia)).toEqual(["looked", "old", "paid", "unnamed"]);
  expect(tookEffectWords(profile.totals.tookEffect)).toBe("$108.00 refund");
  expect(profile.conversations.rows.map((row) => row.conversation_id).sort()).toEqual(["first", "second"]);
  expect(profile.findings.newest.map(({ kind }) => kind)).toContain("duplicate_effect");
  expect(profile.findings.newest.every(({ action }) => action.customerId === "cus_mia")).toBe(true);
});

test("a limit stands where the gate finds it", async () => {
  const { limits } = await loadProfile(operator, await findCustomer(operator, "cus_mia"));
  expect(limits[0]).toMatchObject({ id: "per-customer", usage: [{ words: "$96 of $100", share: 0.96 }] });
  const agent = await team.key(undefined, ["refunds:write"]);
  const input = { payment_id: "pay_next", amount: 401, currency: "USD" };
  const asked = await propose(agent, { tool: "payments", operation: "create_refund", customer_id: "cus_mia", input });
  expect(asked.reason).toContain("$100.01 of $100");
  const untouched = await loadProfile(operator, await findCustomer(operator, "ann@example.com"));
  expect(untouched.limits).toMatchObject([{ usage: [{ words: "$0 of $100" }] }]);
});

test("an order's page has the refunds that name it, and nothing that only shares its number", async () => {
  const order = await findTargetSubject(operator, "1001");
  expect(order).toMatchObject({ noun: "Order", name: "1001", address: order.alias });
  expect(await actionsOf(order)).toEqual(["looked", "outside", "paid"]);
  const profile = await loadProfile(operator, await findTargetSubject(operator, order.alias));
  expect(tookEffectWords(profile.totals.tookEffect)).toBe("$96.00 refund");
  expect(profile.totals.caveat).toBeUndefined();
  expect(profile.customers).toMatchObject([{ name: "cus_mia" }]);
  expect((await listActions(operator, { action_id: profile.lastChange })).items[0].actionId).toBe("paid");

  const onlyNamed = await findTargetSubject(operator, "2002");
  expect([onlyNamed.noun, onlyNamed.address, await actionsOf(onlyNamed)]).toEqual(["Order", "2002", ["unnamed"]]);
});

test("two tenants' orders of one number can be told apart", async () => {
  const order = await findTargetSubject(operator, "4004");
  const { tenants } = await loadProfile(operator, order);
  const { totals } = await loadProfile(operator, order, tenants.find(({ name }) => name === "eu").alias);
  expect([tenants.length, tookEffectWords(totals.tookEffect)]).toEqual([2, "$1.00 refund"]);
});

test.each([
  ["order no. 1001", "target", "1001", "Order 1001"],
  ["#2002", "target", "2002", "Order 2002"],
  ["pay_1001", "target", "pay_1001", "Payment pay_1001"],
  ["CUS_MIA", "customer", "cus_mia", "Customer cus_mia"],
  ["<Mia@example.com>,", "customer", "cus_mia", "Customer cus_mia"],
  ["ann@example.com", "customer", "ann@example.com", "Customer [masked email] ~"],
])("a search for %s lands on the %s", async (q, what, id, title) => {
  const { address } = await (what === "target" ? findTargetSubject : findCustomer)(operator, id);
  const { hits, landing } = await findHits(operator, q, {});
  expect([landing, hits[0].title]).toEqual([links[what](address), expect.stringContaining(title)]);
  if (what === "customer") expect(landing).toMatch(/^\/customers\/~[\w-]{16}$/);
});

test.each([
  ["rf_old", links.action("old")],
  ["dented", expect.stringContaining("/conversations/first")],
  ["", undefined],
  ["nobody", undefined],
])("a search for “%s” names no customer or target", async (q, landing) => {
  expect((await findHits(operator, q, {})).landing).toEqual(landing);
});

test("an erased customer's page and their order's say so, and search finds neither", async () => {
  await erase(operator, { who: "gone@example.com", reason: "They asked" });
  for (const subject of [await findCustomer(operator, "cus_gone"), await findTargetSubject(operator, "5005")]) {
    const profile = await loadProfile(operator, subject);
    expect([subject.name, profile.erasedAt]).toEqual([null, expect.any(String)]);
    expect(JSON.stringify([subject, profile])).not.toMatch(/cus_gone|pay_5005|"5005"|Bye from/);
  }
  for (const q of ["cus_gone", "5005", "gone@example.com"]) expect((await findHits(operator, q, {})).hits).toEqual([]);
  expect((await loadProfile(operator, await findCustomer(operator, "cus_mia"))).erasedAt).toBeNull();
});

test("a customer who comes back is known to have been erased, and an order with their number is not", async () => {
  await recordEvents(operator, [says({ conversation_id: "before", customer_id: "6006" }, "Forget me")]);
  await erase(operator, { who: "6006", reason: "They asked" });
  await recordEvents(operator, [
    says({ conversation_id: "after", customer_id: "6006" }, "Hello again"),
    look("namesake-order", "6006"),
  ]);
  const erasedAt = async (find) => (await loadProfile(operator, await find(operator, "6006"))).erasedAt;
  expect([await erasedAt(findCustomer), await erasedAt(findTargetSubject)]).toEqual([expect.any(String), null]);
});

test("nobody has a page, and another workspace has none of these", async () => {
  const { operator: stranger } = await newWorkspace();
  const { alias } = await findCustomer(operator, "cus_mia");
  await expect(loadProfile(stranger, await findCustomer(stranger, alias))).rejects.toMatchObject({ status: 404 });
  await expect(loadProfile(operator, await findTargetSubject(operator, "dented"))).rejects.toMatchObject({
    status: 404,
  });
});
