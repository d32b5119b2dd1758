import fc from "fast-check";
import { expect, test } from "vitest";
import { getAction, propose } from "@/lib/server/core/gate";
import { noteUnread, unreadGroups } from "@/lib/server/features/import/unread";
import { erase } from "@/lib/server/features/privacy/erase";
import { placeHold } from "@/lib/server/features/privacy/holds";
import { previewErasure } from "@/lib/server/features/privacy/preview";
import { verifyLog } from "@/lib/server/features/proof/verify";
import { lookup } from "@/lib/server/features/search/lookup";
import { confirmChange } from "@/lib/server/features/two-person/decide";
import { requestErasure } from "@/lib/server/features/two-person/kinds/erasure";
import { requestRelease } from "@/lib/server/features/two-person/kinds/hold-release";
import { rebuild } from "@/lib/server/runtime/rebuild";
import { openTestInstall } from "../../support/install";
import { exportLines, message, newLog, readTables } from "./support";

await openTestInstall();

const reason = "Ticket 4411";
const call = (action_id, input, more = {}) => ({
  event_type: "tool.attempt.finished",
  action_id,
  tool: "other",
  input,
  result: "succeeded",
  ...more,
});
const marks = async (log) => ((await log.bodies()).match(/(?:ERASE|KEEP|ASK)\w*/g) ?? []).sort();

test("in a conversation of two customers, the other's words stay, and what they share goes only by choice", async () => {
  const log = await newLog();
  await log.record(
    message("both", "ERASE", { trace_id: "of_a", customer_id: "cus_a" }),
    message("both", "ERASE", { trace_id: "of_a", role: "agent" }),
    message("both", "KEEP", { trace_id: "of_b", customer_id: "cus_b" }),
    message("both", "KEEP", { trace_id: "of_b", role: "agent" }),
    message("both", "ASK", { trace_id: "of_neither" }),
  );
  expect(await previewErasure(log.operator, { who: "cus_a" })).toMatchObject({
    counts: { conversations: 0, traces: 1, details: 2 },
    staying: { events: 1, places: [{ id: "both", customers: ["cus_b"] }] },
  });
  expect((await erase(log.operator, { who: "cus_a", reason })).left).toBe(1);
  await log.record(message("both", "KEEP", { trace_id: "of_b" }));
  expect(await marks(log)).toEqual(["ASK", "KEEP", "KEEP", "KEEP"]);

  const everywhere = { who: "cus_a", reach: "everywhere", reason };
  expect((await previewErasure(log.operator, everywhere)).other_customers.ids).toEqual(["cus_b"]);
  await erase(log.operator, everywhere);
  expect(await marks(log)).toEqual(["KEEP", "KEEP", "KEEP"]);
});

test("customer 1001 is not another's conversation, trace or action 1001", async () => {
  const log = await newLog();
  await log.record(
    message("hers", "ERASE", { customer_id: "1001", trace_id: "7" }),
    message("1001", "KEEP", { customer_id: "1002", trace_id: "1001" }),
    call("7", { note: "KEEP" }, { customer_id: "1002" }),
  );
  expect((await previewErasure(log.operator, { who: "1001" })).staying.places).toMatchObject([
    { id: "1001", customers: ["1002"] },
  ]);
  await erase(log.operator, { who: "1001", reason });
  await log.record(call("7", { note: "KEEP" }), message("7", "KEEP"), message("hers", "ERASE", { trace_id: "7" }));
  expect(await marks(log)).toEqual(["KEEP", "KEEP", "KEEP", "KEEP"]);
});

test("a long number is found in inputs and messages, and an id in any case", async () => {
  const log = await newLog();
  await log.record(
    message("a", "ERASE", { customer_id: "7012345678" }),
    call("refund", { note: "ERASE", account: 7012345678 }),
    message("b", "ERASE, for 7012345678."),
    message("c", "KEEP 70123456789"),
    message("d", "ERASE", { customer_id: "Cus_Ab1" }),
    message("e", "ERASE about CUS_AB1"),
  );
  for (const who of ["7012345678", "cus_ab1"]) {
    expect((await erase(log.operator, { who, reason })).matched).toBe("customer");
    expect(await lookup(log.operator, who)).toEqual([]);
  }
  expect(await marks(log)).toEqual(["KEEP"]);
});

test("two customers whose ids differ in case stay apart", async () => {
  const log = await newLog();
  await log.record(message("a", "ERASE", { customer_id: "cus_aB1" }), message("b", "KEEP", { customer_id: "cus_Ab1" }));
  await expect(erase(log.operator, { who: "cus_ab1", reason })).rejects.toThrow("2 different customers");
  expect((await erase(log.operator, { who: "cus_aB1", reason })).left).toBe(1);
  expect(await marks(log)).toEqual(["KEEP"]);
});

test("erasing by id follows the customer's address, and not the shop's", async () => {
  const log = await newLog();
  await log.record(
    message("a", "ERASE I am ada@example.com, and wrote to help@example.com", { customer_id: "cus_1" }),
    message("guest", "ERASE I am Ada@example.com"),
    message("guest", "ERASE too"),
    ...[2, 3, 4, 5].map((n) => message(`c${n}`, "KEEP help@example.com", { customer_id: `cus_${n}` })),
    message("b", "ERASE I am bo@example.com", { customer_id: "cus_6" }),
    message("c2", "ASK bo@example.com"),
  );
  expect((await erase(log.operator, { who: "cus_1", reason })).left).toBe(0);
  expect((await previewErasure(log.operator, { who: "cus_6" })).staying.places).toMatchObject([{ id: "c2" }]);
  await erase(log.operator, { who: "cus_6", reason });
  expect(await marks(log)).toEqual(["ASK", "KEEP", "KEEP", "KEEP", "KEEP"]);
});

test("the reasons for a release and an export go, and the certificate keeps no id", async () => {
  const log = await newLog();
  const [first, second] = [await log.person("admin"), await log.person("admin")];
  await log.record(message("conv_ada", "Hello", { customer_id: "42" }));
  await placeHold(first, "tr_conv_ada", "Lovelace sues");
  await confirmChange(second, (await requestRelease(first, "tr_conv_ada", "Lovelace settled")).id);
  await exportLines(log.operator, { trace: "tr_conv_ada" }, "For Lovelace");
  const asked = await requestErasure(first, { who: "42", reason: "See CONV_ADA (/traces/tr_conv_ada), ticket 7." });
  await confirmChange(second, asked.id);
  expect(await log.bodies()).not.toMatch(/Lovelace|conv_ada|"42"/i);
  expect(await log.bodies()).toContain("ticket 7.");
});

test("a note of unread input that quotes the customer goes too", async () => {
  const log = await newLog();
  await log.record(message("a", "Hello", { customer_id: "cus_1" }));
  await noteUnread(log.operator, "events", [
    { message: "Unknown field.", example: '{"CUS_1": …}' },
    { message: "Not JSON." },
  ]);
  await erase(log.operator, { who: "cus_1", reason });
  expect(await unreadGroups(log.operator)).toMatchObject([{ message: "Not JSON." }]);
});

test("a waiting request is denied, and a second preview finds nothing to erase", async () => {
  const log = await newLog();
  const request = { action_id: "waits", tool: "other", input: { n: 1 }, conversation_id: "c", customer_id: "cus_1" };
  expect((await propose(await log.key(), request)).state).toBe("awaiting_approval");
  expect((await previewErasure(log.operator, { who: "cus_1" })).waiting_requests).toBe(1);
  await erase(log.operator, { who: "cus_1", reason });
  expect((await getAction(log.operator, "waits")).state).toBe("denied");
  expect(await previewErasure(log.operator, { who: "cus_1" })).toMatchObject({
    counts: { conversations: 0, actions: 0, details: 0 },
    obstacle: { code: "nothing_left" },
  });
});

test("over generated logs, all that is the customer's goes or is listed, and nothing of anyone else's goes", async () => {
  // Conversations, traces and actions draw their ids from among the customers' own.
  const IDS = ["1001", "cus_a1", "CUS_A1", "7012345678"];
  const id = fc.constantFrom(...IDS);
  const sometimes = (value) => fc.option(value, { nil: undefined, freq: 2 });
  const said = fc.record({ quotes: sometimes(id), isCall: fc.boolean() });
  const turn = fc.record({ customer: sometimes(id), said: fc.array(said, { minLength: 1, maxLength: 2 }) });
  const conversations = fc.array(fc.array(turn, { minLength: 1, maxLength: 3 }), { minLength: 2, maxLength: 5 });

  const property = fc.asyncProperty(conversations, async (generated) => {
    const events = [];
    let [traces, actions] = [0, 0];
    for (const [place, turns] of generated.entries()) {
      const inConversation = [...new Set(turns.flatMap(({ customer }) => customer ?? []))];
      for (const { customer, said } of turns) {
        const ids = { conversation_id: IDS[place] ?? `c${place}`, trace_id: IDS[traces++] ?? `t${traces}` };
        for (const [index, { quotes, isCall }] of said.entries()) {
          const mark = `mark${events.length}x`;
          const more = { ...ids, customer_id: index === 0 ? customer : undefined };
          const event = isCall
            ? call(IDS[actions++] ?? `a${actions}`, { mark, order_id: quotes }, more)
            : message("", `${mark} ${quotes ?? ""}`, more);
          events.push({ event, mark, owners: customer ? [customer] : inConversation });
        }
      }
    }
    const who = events.find(({ event }) => event.customer_id)?.event.customer_id;
    fc.pre(who !== undefined);
    const log = await newLog();
    await log.record(...events.map(({ event }) => event));

    const preview = await previewErasure(log.operator, { who });
    expect((await erase(log.operator, { who, reason })).counts).toEqual(preview.counts);
    expect(preview.other_customers.count).toBe(0);
    const left = await log.bodies();
    const listed = preview.staying.places.map((place) => place.id);
    for (const { event, mark, owners } of events) {
      if (owners.length > 0) expect(left.includes(mark), mark).toBe(owners.some((owner) => owner !== who));
      if (owners.includes(who) && left.includes(mark)) expect(listed).toContain(event.conversation_id);
    }
    // An erased trace still opens by its id, so only what a search finds through stored text counts.
    const found = async () => (await lookup(log.operator, who)).filter(({ seq }) => seq !== null);
    for (const { conversation_id } of await found()) expect(listed).toContain(conversation_id);

    if (listed.length > 0) await erase(log.operator, { who, reason, reach: "everywhere" });
    expect(await found()).toEqual([]);
    const tables = await readTables(log);
    await rebuild(log.operator);
    expect(await readTables(log)).toEqual(tables);
    expect((await verifyLog(log.operator)).failure).toBeUndefined();
  });
  await fc.assert(property, { seed: 15, numRuns: 25, endOnFailure: true });
}, 120_000);
