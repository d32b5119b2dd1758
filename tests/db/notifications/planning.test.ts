import { describe, expect, test, vi } from "vitest";
import { sql } from "@/db/client";
import { getAction } from "@/lib/server/core/gate";
import { recordEvents } from "@/lib/server/core/record/record";
import { editDestination, forbidRegions } from "@/lib/server/features/notifications/destinations";
import { notificationStatus } from "@/lib/server/features/notifications/status";
import { atTime } from "@/lib/server/platform/clock";
import { openTestInstall } from "../../support/install";
import { shop, typesOf } from "./shop";

// A step of 20 KB lets a few small events stand for many large ones.
vi.mock("@/lib/domain/notifications/budget", async (original) => {
  const { fitting, STEP_BYTES } = await original();
  return { fitting: (items, bytesOf) => fitting(items, (item) => (bytesOf(item) * STEP_BYTES) / 20_000) };
});

await openTestInstall();

describe("a group's destination", () => {
  test("hears its own group's decisions and no other's, while one with no group hears all", async () => {
    const team = await shop({ group: "refunds" });
    const topics = ["decisions"];
    const own = await team.receiver({ topics, group: "refunds" });
    const other = await team.receiver({ topics, group: "legal" });
    const general = await team.receiver({ topics });
    const approver = await team.person("approver", { groups: ["refunds"] });
    await team.answer(approver, await team.ask());
    await team.answer(approver, await team.ask(), "denied");
    await team.round();
    const both = ["action.approved", "action.denied"];
    expect([own, other, general].map(typesOf)).toEqual([both, [], both]);
  });

  test.each([
    ["stopped", (_team, { id }) => sql()`update destinations set stopped_at = now() where id = ${id}`],
    ["in a forbidden region", (team) => forbidRegions(team.operator, ["us"])],
  ])("that is %s keeps no request from the catch-all", async (_how, silence) => {
    const team = await shop({ group: "refunds" });
    const [own, general] = [await team.receiver({ group: "refunds", region: "us" }), await team.receiver()];
    await silence(team, own);
    await team.ask();
    await team.round();
    expect([own, general].map(typesOf)).toEqual([[], ["approval.requested"]]);
  });
});

test("a request that expires before its notice is sent is not said to be decided", async () => {
  const team = await shop({ expires_in_s: 60 });
  const receiver = await team.receiver();
  receiver.answers.push([500]);
  const asked = await team.ask();
  await team.round();
  const approver = await team.person("approver");
  await expect(atTime(Date.now() + 120_000, () => team.answer(approver, asked))).rejects.toThrow("expired");
  expect((await getAction(team.agent, asked.action_id)).state).toBe("expired");
  await team.later();
  expect(await team.deliveries()).toMatchObject([{ status: "skipped", problem: expect.stringContaining("expired") }]);
});

describe("a step holds a bounded number of bytes", () => {
  test("so a backlog of requests is planned in several, and each request once", async () => {
    const team = await shop();
    const receiver = await team.receiver();
    const asked = [];
    for (let count = 0; count < 30; count++) asked.push((await team.ask()).action_id);
    await team.round();
    expect(receiver.requests.length).toBeGreaterThan(1);
    expect(receiver.requests.length).toBeLessThan(20);
    for (let step = 0; step < 5; step++) await team.round();
    expect(receiver.requests.map(({ body }) => body.data.ids.action_id)).toEqual(asked);
  });

  test("so the stream cuts its pieces by size, and leaves no gap", async () => {
    const team = await shop();
    const receiver = await team.receiver({ topics: ["log"], fields: ["text"] });
    const message = (turn) => ({
      event_type: "message.recorded",
      conversation_id: "c",
      role: "customer",
      text: `${turn} ${"word ".repeat(800)}`,
    });
    await recordEvents(
      team.agent,
      Array.from({ length: 20 }, (_, turn) => message(turn)),
    );
    await team.round();
    expect(Math.max(...receiver.requests.map(({ raw }) => raw.length))).toBeLessThan(20_000);
    const seqs = receiver.requests.flatMap(({ body }) => body.data.events.map(({ seq }) => seq));
    expect(seqs).toEqual(Array.from({ length: 21 }, (_, place) => seqs[0] + place));
  });
});

test("a stale form undoes neither a colleague's edit of a destination nor their forbidden region", async () => {
  const team = await shop();
  const [one, other] = [await team.person("admin"), await team.person("admin")];
  const { id } = await team.receiver();
  const { destinations, forbiddenVersion } = await notificationStatus(one);
  const seen = { ...destinations[0], basedOn: destinations[0].version };
  const conflict = { code: "changed_meanwhile", extra: { changed_by: one.id } };

  await editDestination(one, id, { ...seen, fields: [] });
  await expect(editDestination(other, id, { ...seen, name: "Desk" })).rejects.toMatchObject(conflict);
  await forbidRegions(one, ["us"], forbiddenVersion);
  await expect(forbidRegions(other, ["cn"], forbiddenVersion)).rejects.toMatchObject(conflict);
  expect(await notificationStatus(one)).toMatchObject({ destinations: [{ fields: [] }], forbidden: ["us"] });
});
