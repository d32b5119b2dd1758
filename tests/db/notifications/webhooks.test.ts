import { lookup } from "node:dns/promises";
import { Webhook } from "standardwebhooks";
import { describe, expect, test, vi } from "vitest";
import { sql } from "@/db/client";
import { storeOf } from "@/db/store";
import { getAction } from "@/lib/server/core/gate";
import { eventsAfter } from "@/lib/server/core/log/read";
import { recordEvents } from "@/lib/server/core/record/record";
import { claim } from "@/lib/server/features/notifications/deliver";
import { editDestination, forbidRegions, removeDestination } from "@/lib/server/features/notifications/destinations";
import { planFromLog } from "@/lib/server/features/notifications/plan";
import { notificationStatus, retryDestination, testDestination } from "@/lib/server/features/notifications/status";
import { destinationsOf } from "@/lib/server/features/notifications/store";
import { erase } from "@/lib/server/features/privacy/erase";
import { atTime } from "@/lib/server/platform/clock";
import { caseLines } from "../../support/cases";
import { call } from "../../support/findings";
import { openTestInstall } from "../../support/install";
import { startReceiver } from "../../support/receivers";
import { until } from "../../support/server";
import { shop, typesOf } from "./shop";

// No test asks a real name server.
vi.mock("node:dns/promises", () => ({ lookup: vi.fn() }));

await openTestInstall();

describe("what is sent", () => {
  test("a request and its decision arrive signed, once, with only the default fields", async () => {
    const team = await shop();
    const hook = await team.receiver({ topics: ["approvals", "decisions"] });
    const asked = await team.ask();
    await team.round();
    await team.answer(await team.person("approver"), asked);
    await team.round();
    await team.later();

    const [request, decision, ...more] = hook.requests.map(({ raw, headers }) =>
      new Webhook(hook.secret).verify(raw, headers),
    );
    expect(more).toEqual([]);
    expect(request).toMatchObject({
      type: "approval.requested",
      data: { consequence: "Refund $48.00 to payment pay_1" },
    });
    expect(Object.keys(request.data).sort()).toEqual(["action", "alias", "consequence", "envelope", "ids", "url"]);
    expect(request.data.url).toContain(`/w/${team.workspace.name}/`);
    expect(decision).toMatchObject({
      type: "action.approved",
      data: { ids: { action_id: "act_1" }, action: { next: "begin" } },
    });
    expect((await getAction(team.agent, decision.data.alias)).action_id).toBe("act_1");
    expect(JSON.stringify(hook.requests)).not.toMatch(/mia@|Checked the order|order_id/);
  });

  test("with no fields only the fact and a link leave, and with the input it is the masked one", async () => {
    const team = await shop();
    const [bare, wide] = [await team.receiver({ fields: [] }), await team.receiver({ fields: ["input"] })];
    await team.ask();
    await team.round();
    expect(Object.keys(bare.requests[0].body.data)).toEqual(["url", "alias"]);
    expect(bare.requests[0].raw).not.toMatch(/act_1|pay_1|4800/);
    expect(wide.requests[0].body.data.input).toMatchObject({ payment_id: "pay_1", email: "[masked email]" });
  });

  test("the first of two approvals is no decision, and a denial is", async () => {
    const team = await shop({ approvers: 2 });
    const hook = await team.receiver({ topics: ["decisions"] });
    const [dana, eli] = [await team.person("approver"), await team.person("approver")];
    const [one, two] = [await team.ask(), await team.ask()];
    await team.answer(dana, one);
    await team.answer(dana, two, "denied");
    await team.answer(eli, one);
    await team.round();
    expect(typesOf(hook)).toEqual(["action.denied", "action.approved"]);
  });

  test("imported history asks nobody for approval, and each new finding is told once", async () => {
    const team = await shop();
    const [hook, slack] = [
      await team.receiver({ topics: ["approvals", "decisions", "findings"] }),
      await team.receiver({ channel: "slack", topics: ["findings"] }),
    ];
    await recordEvents(team.operator, caseLines("stories.jsonl"));
    const late = await team.receiver({ topics: ["findings"] });
    await team.later();
    await team.person("support");
    await team.later();

    const open = await sql()`select key from findings where workspace_id = ${team.workspace.id} and status = 'open'`;
    expect(open.length).toBeGreaterThan(5);
    expect(hook.requests.map(({ body }) => body.data.findings[0].id).sort()).toEqual(open.map(({ key }) => key).sort());
    expect(slack.requests.map(({ body }) => body.text)).toEqual([`${open.length} new findings`]);
    expect(late.requests).toEqual([]);
  });

  test("a busy hour is told like any other finding", async () => {
    const team = await shop();
    const hook = await team.receiver({ topics: ["findings"] });
    const credit = (id, amount, occurred_at) =>
      call(id, "wallet.issue_credit", { account: id, amount, currency: "USD" }, { occurred_at });
    await recordEvents(team.operator, [
      credit("first", 100, "2026-07-01T09:00:00Z"),
      credit("usual", 100, "2026-07-05T09:00:00Z"),
    ]);
    await team.later();
    expect(hook.requests).toEqual([]);

    await recordEvents(team.operator, [credit("spike", 1000, "2026-07-10T09:00:00Z")]);
    await team.later();
    expect(hook.requests.map(({ body }) => body)).toMatchObject([
      { type: "finding.opened", data: { findings: [{ kind: "anomaly", ids: { action_id: "spike" } }] } },
    ]);
  });

  test("the stream carries every event once and in order, through failures", async () => {
    const team = await shop();
    const message = (n) => ({
      event_type: "message.recorded",
      conversation_id: `c${n}`,
      role: "customer",
      text: "My words",
    });
    await recordEvents(
      team.operator,
      Array.from({ length: 700 }, (_, n) => message(n)),
    );
    const siem = await team.receiver({ topics: ["log"], fromStart: true });
    siem.answers.push(...Array.from({ length: 12 }, () => [503]));
    for (let tries = 0; tries <= 12; tries++) await team.later();

    const arrived = siem.requests.slice(12).flatMap(({ body }) => body.data.events);
    expect(arrived.map(({ envelope }) => envelope)).toEqual(
      (await eventsAfter(team.workspace, -1, 2000)).map(({ envelope }) => envelope),
    );
    expect(JSON.stringify(arrived)).not.toContain("My words");
  });
});

describe("when sending fails", () => {
  test("it waits, shows why, keeps its id, and in the end gives up until an admin asks again", async () => {
    const team = await shop();
    const hook = await team.receiver();
    hook.answers.push(
      [429, { "retry-after": "300" }],
      [302, { location: hook.url }],
      ...Array.from({ length: 8 }, () => [500]),
    );
    await team.ask();
    await team.round();
    await team.round();
    expect(hook.requests).toHaveLength(1);
    expect((await team.deliveries())[0].dueAt - Date.now()).toBeGreaterThan(200_000);
    expect((await notificationStatus(team.operator)).destinations).toMatchObject([
      { health: "failing", problem: "It answered HTTP 429." },
    ]);

    for (let round = 0; round < 12; round++) await team.later();
    expect(await team.deliveries()).toMatchObject([{ status: "failed", tries: 10 }]);
    await retryDestination(team.operator, hook.id);
    await team.round();
    expect(hook.requests).toHaveLength(11);
    expect(new Set(hook.requests.map(({ headers }) => headers["webhook-id"])).size).toBe(1);
    expect((await notificationStatus(team.operator)).destinations[0].health).toBe("working");
  });

  test("410 stops the destination, and a request decided meanwhile is not sent late", async () => {
    const team = await shop();
    const hook = await team.receiver();
    hook.answers.push([410]);
    const asked = await team.ask();
    await team.round();
    await team.later();
    expect((await notificationStatus(team.operator)).destinations[0].health).toBe("stopped");
    await team.answer(await team.person("approver"), asked);
    await retryDestination(team.operator, hook.id);
    await team.round();
    expect(hook.requests).toHaveLength(1);
    expect(await team.deliveries()).toMatchObject([{ status: "skipped" }]);
  });

  test("a request that expired before its notice could be sent is not said to have been decided", async () => {
    const team = await shop();
    const hook = await team.receiver();
    hook.answers.push([503]);
    const [asked, late] = [await team.ask(), await team.person("approver")];
    await team.round();
    await expect(atTime(Date.now() + 3601_000, () => team.answer(late, asked))).rejects.toThrow("expired");
    await team.later();
    expect((await team.deliveries())[0].problem).toBe("The request expired before this could be sent.");
  });

  test("two nodes queue a notice once, and one that a dead node had taken is sent by another", async () => {
    const team = await shop();
    const hook = await team.receiver();
    await team.ask();
    const all = await destinationsOf(storeOf(team.workspace));
    const size = (await eventsAfter(team.workspace, -1, 100)).length;
    await Promise.all([1, 2].map(() => planFromLog(team.operator, all[0], all, size)));
    await claim(storeOf(team.workspace), all[0]);
    await team.round();
    expect(hook.requests).toEqual([]);
    await team.later();
    expect(hook.requests).toHaveLength(1);
  });

  test("a receiver that hangs holds up no other", async () => {
    const team = await shop();
    const [slow, quick] = [await team.receiver(), await team.receiver()];
    let release = () => {};
    slow.answers.push(new Promise((resolve) => (release = resolve)));
    await team.ask();
    const { sent } = await team.start();
    await until("the quick receiver's notice", () => quick.requests.length === 1);
    release([200]);
    await sent;
  });
});

describe("what may leave", () => {
  test("the address and the secret are stored encrypted, and are in no event", async () => {
    const team = await shop();
    const hook = await team.receiver();
    const [row] = await destinationsOf(storeOf(team.workspace));
    const seen = [
      row,
      row.sealed.toString("latin1"),
      await eventsAfter(team.workspace, -1, 100),
      await notificationStatus(team.operator),
    ];
    expect(JSON.stringify(seen)).not.toContain("secret-path");
    expect(JSON.stringify(seen)).not.toContain(hook.secret.slice(6));
  });

  test("a private address is refused when saved, and again at each send", async () => {
    const team = await shop();
    const hook = await team.receiver();
    vi.stubEnv("DEEDBOOK_ALLOW_PRIVATE", "");
    await expect(team.add({ channel: "webhook", url: hook.url })).rejects.toMatchObject({ code: "private_address" });
    await expect(testDestination(team.operator, hook.id)).rejects.toThrow("private address");
    expect(hook.requests).toEqual([]);
  });

  test("a test that fails is never called accepted because a node's job took it first", async () => {
    const team = await shop();
    const hook = await team.receiver();
    const store = storeOf(team.workspace);
    const [destination] = await destinationsOf(store);
    let isTesting = true;
    const jobs = [1, 2, 3].map(async () => {
      while (isTesting) await claim(store, destination);
    });
    const said = [];
    for (let round = 0; round < 10; round++) {
      hook.answers.push([500]);
      said.push(await testDestination(team.operator, hook.id).catch(({ code }) => code));
    }
    isTesting = false;
    await Promise.all(jobs);
    expect(said).toEqual(Array(10).fill("not_delivered"));
  });

  test("a name is looked up once a send, and the request goes to the address that was judged", async () => {
    const team = await shop();
    const hook = await startReceiver();
    lookup.mockResolvedValue([{ address: "127.0.0.1", family: 4 }]);
    const { id } = await team.add({ channel: "webhook", url: `http://hooks.invalid:${hook.port}/` });
    lookup.mockClear();
    await testDestination(team.operator, id);
    expect(lookup).toHaveBeenCalledTimes(1);
    expect(hook.requests[0].headers.host).toBe(`hooks.invalid:${hook.port}`);

    lookup.mockResolvedValue([{ address: "127.0.0.2", family: 4 }]);
    await expect(testDestination(team.operator, id)).rejects.toThrow("private address");
  });

  test("a forbidden region takes no new destination and nothing already queued, and its stream waits", async () => {
    const team = await shop();
    const hook = await team.receiver({ region: "US-East-1", topics: ["approvals", "log"] });
    await team.ask();
    await forbidRegions(team.operator, ["us"]);
    await expect(team.receiver({ region: "us" })).rejects.toMatchObject({ code: "region_forbidden" });
    await team.round();
    expect(hook.requests).toEqual([]);
    await forbidRegions(team.operator, []);
    await team.later();
    expect(new Set(typesOf(hook))).toEqual(new Set(["log.appended"]));
  });

  test("a narrower list of fields holds for what was already queued", async () => {
    const team = await shop();
    const hook = await team.receiver();
    hook.answers.push([500]);
    await team.ask();
    await team.round();
    await editDestination(team.operator, hook.id, {
      name: "Ops",
      region: "eu",
      topics: ["approvals"],
      fields: ["ids"],
    });
    await team.later();
    expect(hook.requests[1].raw).not.toContain("pay_1");
  });

  test("an erasure tells those who were sent the data, and its certificate lists them", async () => {
    const team = await shop();
    const told = await team.receiver({ name: "Told" });
    const siem = await team.receiver({ name: "SIEM", topics: ["log"] });
    const removed = await team.receiver({ name: "Removed" });
    const stranger = await team.receiver({ name: "Stranger", topics: ["findings"] });
    const subscriber = await team.receiver({ name: "Subscriber", topics: ["erasures"] });
    const [hers] = [await team.ask(), await team.ask()];
    await team.round();
    const queued = await team.receiver({ name: "Queued", topics: ["decisions"] });
    await removeDestination(team.operator, removed.id);
    await team.answer(await team.person("approver"), hers, "denied");

    const certificate = await erase(team.operator, { who: "conv_1", reason: "She asked" });
    expect(certificate.destinations.map(({ name, notified }) => [name, notified])).toEqual([
      ["Told", true],
      ["SIEM", true],
      ["Removed", false],
    ]);
    await team.round();
    const noticeTo = ({ requests }) => requests.find(({ body }) => body.type === "data.erased")?.body.data;
    const first = told.requests.find(({ raw }) => raw.includes("act_1"));
    expect(noticeTo(told).messages.map(({ id }) => id)).toEqual([first.headers["webhook-id"]]);
    const streamed = siem.requests[0].body.data.events.find(({ ids }) => ids.action_id === "act_1");
    expect(noticeTo(siem).events.some(([from, to]) => from <= streamed.seq && streamed.seq <= to)).toBe(true);
    expect(noticeTo(subscriber)).toMatchObject({ messages: [], events: [] });
    expect(stranger.requests).toEqual([]);
    expect(typesOf(queued)).toEqual(["action.denied"]);
    expect(queued.requests[0].raw).not.toMatch(/act_1|conv_1|cus_1|pay_1/);
  });
});
