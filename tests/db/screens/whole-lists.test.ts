import { parse } from "csv-parse/sync";
import { describe, expect, test } from "vitest";
import { toMajor } from "@/lib/domain/money";
import { recordEvents } from "@/lib/server/core/record/record";
import { findingFacets } from "@/lib/server/features/findings/facets";
import { findingFilterSchema } from "@/lib/server/features/findings/filter";
import { FINDING_SORTS, listFindings } from "@/lib/server/features/findings/list";
import { setTicketPattern } from "@/lib/server/features/helpdesk/ticket-pattern";
import { listNamed } from "@/lib/server/features/lists/lists";
import { listActivity } from "@/lib/server/features/proof/activity";
import { ACTION_SORTS, listActions } from "@/lib/server/features/reads/action-list";
import { CONVERSATION_SORTS } from "@/lib/server/features/reads/container-list";
import { listConversationRows } from "@/lib/server/features/reads/conversation-rows";
import { actionFacets } from "@/lib/server/features/reads/facets";
import { actionFilterSchema } from "@/lib/server/features/reads/filters";
import { summarizeActions, totalsOfActions } from "@/lib/server/features/reads/summaries";
import { readList } from "@/lib/server/platform/filters";
import { everyItem } from "@/lib/server/platform/paging";
import { sortNames } from "@/lib/server/platform/sorting";
import { call } from "../../support/findings";
import { openTestInstall } from "../../support/install";
import { shopWithStories, shopWithTools } from "../../support/shop";

await openTestInstall();

const money = (minor, currency = "USD") => ({ minor, currency });

const refund = (id, amount, currency, more = {}) =>
  call(
    id,
    "payments.create_refund",
    { payment_id: `pay_${id}`, amount, currency },
    { external_reference: `rf_${id}`, ...more },
  );

async function record(team, events) {
  expect((await recordEvents(team.operator, events)).rejected).toEqual([]);
  return team;
}

const stories = await record(await shopWithStories(), [
  refund("yen", 900, "JPY", { customer_id: "cus_zz", conversation_id: "conv_yen" }),
  refund("dinar", 9000, "KWD", { conversation_id: "conv_yen" }),
]);

describe("sorting", () => {
  const figure = (amount) => (amount ? Number(toMajor(amount)) : null);
  const lists = [
    [listActions, ACTION_SORTS, "actionId"],
    [listConversationRows, CONVERSATION_SORTS, "conversation_id"],
    [listFindings, FINDING_SORTS, "id"],
  ];

  test.each(lists.flatMap(([read, sorts, id]) => sortNames(sorts).map((sort) => [read.name, sort, read, id])))(
    "%s by %s loses and repeats no row between pages, through ties and empty values",
    async (_, sort, read, id) => {
      const ids = (rows) => rows.map((row) => row[id]);
      const paged = [];
      for await (const row of everyItem((paging) => read(stories.operator, {}, { ...paging, sort }), 3))
        paged.push(row);
      const whole = (await read(stories.operator, {}, { sort, limit: 500 })).items;
      expect(whole.length).toBeGreaterThan(6);
      expect(ids(paged)).toEqual(ids(whole));
      expect(ids(whole).sort()).toEqual(ids((await read(stories.operator, {}, { limit: 500 })).items).sort());
    },
  );

  test.each([
    ["-amount", -1],
    ["amount", 1],
  ])("%s goes by the figure shown, with empty values last", async (sort, sign) => {
    const figures = (await listActions(stories.operator, {}, { sort })).items.map((row) =>
      figure(row.paid ?? row.amount),
    );
    const known = figures.filter((one) => one !== null).sort((a, b) => sign * (a - b));
    expect(figures).toEqual([...known, ...figures.filter((one) => one === null)]);
    expect([Math.max(...known), known.includes(9), figures.at(-1)]).toEqual([900, true, null]);
  });

  test("conversations go by their largest sum", async () => {
    const { items } = await listConversationRows(stories.operator, {}, { sort: "-amount" });
    const largest = items.map((row) => Math.max(0, ...row.tookEffect.flatMap(({ sums }) => sums.map(figure))));
    expect(largest).toEqual(largest.toSorted((a, b) => b - a));
    expect(items[0].conversation_id).toBe("conv_yen");
  });

  test("a cursor shows no customer's id, and is ignored under another order", async () => {
    const { items, next_cursor: cursor } = await listActions(stories.operator, {}, { sort: "-customer", limit: 1 });
    expect(items[0].customerId).toBe("cus_zz");
    expect(cursor + Buffer.from(cursor.split("~")[1], "base64url")).not.toContain("cus_zz");
    const view = (sort) => readList(actionFilterSchema, { sort, cursor }, ACTION_SORTS);
    expect(view("-customer")).toMatchObject({ cursor, problems: [] });
    for (const sort of ["amount", "when", "constructor"]) expect(view(sort).cursor).toBeUndefined();
    expect(view("constructor").problems[0]).toContain("sort: must be one of");
  });
});

describe("totals", async () => {
  const team = await record(await shopWithTools(), [
    refund("plain", 1000, "USD", { occurred_at: "2026-07-15T21:30:00Z" }),
    refund("euro", 700, "EUR", { occurred_at: "2026-07-15T22:30:00Z" }),
    refund("short", 1900, "USD", { amount: money(900), occurred_at: "2026-05-01T09:00:00Z" }),
    refund("mixed", 500, "USD", { attempt_id: "1" }),
    refund("mixed", 500, "USD", {
      event_id: "again",
      occurred_at: "2026-07-15T09:05:00Z",
      attempt_id: "2",
      external_reference: "rf_2",
      amount: money(300, "EUR"),
    }),
    refund("failed", 5000, "USD", { result: "rejected", external_reference: undefined }),
    refund("unknown", 4800, "USD", { result: "timeout_unknown", external_reference: undefined }),
    call("vague", "payments.create_refund", { payment_id: "pay_vague" }),
    call("credit", "wallet.issue_credit", { account: "a", amount: 250, currency: "USD" }),
    call("undo", "wallet.issue_credit", { account: "b", amount: 100, currency: "USD" }, { compensates: "plain" }),
    call("mail", "mail.send", { to: "a@example.com", subject: "Hello" }),
    call("read", "orders.get", { order_id: "1" }),
  ]);

  test("are of what took effect, with kinds, currencies and corrections apart", async () => {
    expect(await totalsOfActions(team.operator, {})).toEqual({
      actions: 11,
      reads: 1,
      tookEffect: [
        { kind: "refund", corrects: false, count: 5, sums: [money(2400), money(1000, "EUR")], withoutAmount: 1 },
        { kind: "credit", corrects: false, count: 1, sums: [money(250)], withoutAmount: 0 },
        { kind: "email", corrects: false, count: 1, sums: [], withoutAmount: 1 },
        { kind: "credit", corrects: true, count: 1, sums: [money(100)], withoutAmount: 0 },
      ],
      unsettled: { count: 1, sums: [money(4800)], withoutAmount: 0 },
      waiting: { count: 0, sums: [], withoutAmount: 0 },
    });
  });

  test.each([{}, { from: "2026-01-01T00:00:00Z" }])("a currency is a facet, in %j", async (range) => {
    const filter = { ...range, currency: "EUR" };
    const { total, options } = await actionFacets(team.operator, filter);
    expect([total, options.currency.map(({ value }) => value)]).toEqual([1, ["USD", "EUR"]]);
    expect((await totalsOfActions(team.operator, filter)).tookEffect).toMatchObject([{ sums: [money(700, "EUR")] }]);
  });

  test("say so when they cover only the newest", async () => {
    expect(await totalsOfActions(team.operator, {}, 2)).toMatchObject({
      actions: 2,
      tookEffect: [{ sums: [money(1000), money(700, "EUR")] }],
      caveat: "Only the newest 2 actions are added up.",
    });
  });

  test("each column of the chart is a day of the reader's, and counts the rows that its range lists", async () => {
    const { rhythm } = await summarizeActions(team.operator, {}, "Europe/Berlin");
    const { edges, counts } = rhythm;
    const heights = edges.slice(1).map((_, place) => Object.values(counts).reduce((sum, row) => sum + row[place], 0));
    expect([heights[0], ...heights.slice(-2), rhythm.count]).toEqual([1, 9, 1, 11]);
    const [from, to] = edges.slice(-3).map((edge) => new Date(edge).toISOString());
    expect([from, to]).toEqual(["2026-07-14T22:00:00.000Z", "2026-07-15T22:00:00.000Z"]);
    expect((await listActions(team.operator, { from, to })).items).toHaveLength(9);
  });
});

test.each([
  ["actions", { state: "denied" }, 2],
  ["conversations", { finding: "duplicate_effect" }, 2],
  ["findings", { kind: "duplicate_effect" }, 2],
])("the summary and the CSV of %s keep to its filter", async (name, query, count) => {
  const { rhythm } = await listNamed(name).summary(stories.operator, query);
  const rows = parse(await (await listNamed(name).csv(stories.operator, name, query)).text(), { columns: true });
  expect([rhythm.count, rows.length]).toEqual([count, count]);
  expect(await listNamed(name).summary(stories.operator, { from: "2030-01-01" })).toEqual({});
  await expect(listNamed(name).csv(stories.operator, name, { from: "soon" })).rejects.toThrow("from: must be");
});

test.each([{}, { kind: ["duplicate_effect"] }, { at_risk: true, owner: ["none"] }, { finance: false }])(
  "each count beside the findings of %j is what choosing it lists",
  async (filter) => {
    const { options } = await findingFacets(stories.operator, filter);
    expect(options.kind.length).toBeGreaterThan(1);
    for (const [name, some] of Object.entries(options)) {
      for (const { value, count } of some) {
        const chosen = { ...filter, ...findingFilterSchema.parse({ [name]: value }) };
        expect((await listFindings(stories.operator, chosen)).items, `${name}=${value}`).toHaveLength(count);
      }
    }
  },
);

test("a CSV has every row in the list's order, masked, with no formula, and with its ticket", async () => {
  const team = await shopWithTools();
  const ids = { conversation_id: "zd-7", customer_id: "mia@example.com" };
  await record(team, [
    { event_type: "message.recorded", ...ids, role: "customer", text: "=HYPERLINK(1) I am mia@example.com" },
    call("mail", "mail.send", { to: "mia@example.com", subject: "Hi" }, ids),
  ]);
  for (let from = 0; from < 2100; from += 420) {
    await record(
      team,
      Array.from({ length: 420 }, (_, n) =>
        call(`c${from + n}`, "tool.x", {}, { amount: money(1 + ((from + n) % 700)) }),
      ),
    );
  }
  await setTicketPattern(team.operator, "https://help.example.com/t/{number}");
  const csv = async (name, query) => (await listNamed(name).csv(team.operator, name, query)).text();
  const [actions, conversations] = [await csv("actions", { sort: "-amount" }), await csv("conversations", {})];
  expect(actions + conversations).not.toContain("mia@");

  const rows = parse(actions, { columns: true });
  expect(new Set(rows.map((row) => row.action_id)).size).toBe(2101);
  expect(rows.map((row) => Number(row.asked))).toEqual(rows.map((row) => Number(row.asked)).sort((a, b) => b - a));
  expect(rows.at(-1)).toMatchObject({ action_id: "mail", ticket: "https://help.example.com/t/7" });
  expect(parse(conversations, { columns: true })).toMatchObject([
    { opening: expect.stringMatching(/^'=HYPERLINK/), took_effect: "email" },
  ]);
  expect((await listActivity(team.operator, {})).items[0].what).toBe(
    "Linked conversations to their tickets at help.example.com",
  );
});
