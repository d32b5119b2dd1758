import { expect, test } from "vitest";
import { listMembers } from "@/lib/server/features/access/roster";
import { certificateOf } from "@/lib/server/features/privacy/certificate";
import { erase } from "@/lib/server/features/privacy/erase";
import { applyRetention } from "@/lib/server/features/privacy/expiry";
import { listHolds, placeHold, releaseHold } from "@/lib/server/features/privacy/holds";
import { retentionOf } from "@/lib/server/features/privacy/retention";
import { listActivity } from "@/lib/server/features/proof/activity";
import { changesAwaiting, confirmChange, declineChange } from "@/lib/server/features/two-person/decide";
import { requestErasure } from "@/lib/server/features/two-person/kinds/erasure";
import { requestRelease } from "@/lib/server/features/two-person/kinds/hold-release";
import { setRetention } from "@/lib/server/features/two-person/kinds/retention";
import { changeAccess } from "@/lib/server/features/two-person/kinds/self-grant";
import { atTime } from "@/lib/server/platform/clock";
import { openTestInstall } from "../../support/install";
import { message, newLog } from "./support";

await openTestInstall();

const who = "ada@example.com";
const reason = "Ticket 4411";

async function twoAdmins() {
  const log = await newLog();
  await log.record(message("conv_a", `Zebrawood, for ${who}`, { customer_id: "cus_1" }));
  return { ...log, first: await log.person("admin"), second: await log.person("admin") };
}

test("an erasure waits for another admin of this workspace, happens once, and takes its own request with it", async () => {
  const log = await twoAdmins();
  const { first, second } = log;
  await expect(erase(first, { who, reason })).rejects.toThrow("Another admin");
  const { id } = await requestErasure(first, { who, reason });
  expect(await changesAwaiting(second)).toMatchObject([
    {
      summary: "Erase 1 conversation and 1 trace",
      facts: expect.arrayContaining([{ label: "Customer", text: "cus_1" }]),
      reason,
      isOwn: false,
    },
  ]);
  expect(JSON.stringify(await changesAwaiting(second))).not.toContain(who);
  await expect(confirmChange(first, id)).rejects.toThrow("another admin must confirm");
  await expect(confirmChange(await log.person(["approver", "auditor"]), id)).rejects.toThrow("needs one of");
  await expect(confirmChange((await twoAdmins()).second, id)).rejects.toThrow("not waiting");
  await expect(confirmChange(second, id, "bo@example.com")).rejects.toThrow("not whom this request names");
  expect(await log.bodies()).toContain("Zebrawood");

  const outcomes = await Promise.allSettled([confirmChange(second, id), confirmChange(await log.person("admin"), id)]);
  const [{ value }, ...more] = outcomes.filter(({ status }) => status === "fulfilled");
  expect(more).toEqual([]);
  expect(await certificateOf(first, value.erasure_id)).toMatchObject({
    requested_by: first.email,
    confirmed_by: second.email,
    reason,
  });
  expect(await log.bodies()).not.toMatch(/Zebrawood|"who"/);
  expect(await changesAwaiting(first)).toEqual([]);
});

test("a confirmation does not reach a customer whom the request did not show", async () => {
  const log = await twoAdmins();
  await log.record(message("conv_b", "I am bo@example.com"));
  const { id } = await requestErasure(log.first, { who: "bo@example.com", reason });
  await log.record(message("conv_b", "Signed in", { customer_id: "cus_2" }));
  await expect(confirmChange(log.second, id, "Bo@example.com")).rejects.toThrow("did not show");
});

test("a lone admin is sent to the command, which is logged as the operator's", async () => {
  const log = await newLog();
  await log.record(message("conv_a", "Hello"));
  const admin = await log.person("admin");
  await expect(requestErasure(admin, { who: "conv_a", reason })).rejects.toThrow("run `deedbook erase`");
  await expect(setRetention(admin, { evidence_days: 1, detail_days: null }, reason)).rejects.toThrow("only admin");
  await expect(applyRetention(admin)).rejects.toThrow("Another admin");
  await erase(log.operator, { who: "conv_a", reason });
  expect((await listActivity(admin)).items[0]).toMatchObject({
    byCommand: true,
    what: "Erased 1 conversation and 0 actions",
    why: reason,
  });
});

test("a request that is declined, withdrawn, expired or overtaken by a hold changes nothing", async () => {
  const log = await twoAdmins();
  const { first, second } = log;
  const ask = async () => (await requestErasure(first, { who, reason })).id;
  const [declined, withdrawn, late] = [await ask(), await ask(), await ask()];
  await expect(declineChange(second, declined)).rejects.toThrow("Give a reason");
  await declineChange(second, declined, "Not their address");
  await declineChange(first, withdrawn);
  for (const id of [declined, withdrawn]) await expect(confirmChange(second, id)).rejects.toThrow("not waiting");
  await expect(atTime(Date.now() + 4 * 86_400_000, () => confirmChange(second, late))).rejects.toThrow("not waiting");
  await placeHold(second, "tr_conv_a", "Lawsuit");
  await expect(confirmChange(second, late)).rejects.toThrow("on hold");
  expect([await log.bodies(), (await changesAwaiting(second)).length]).toEqual([
    expect.stringContaining("Zebrawood"),
    1,
  ]);
});

test("a longer period holds at once; a shorter one waits, and only while the periods are as they were", async () => {
  const { first, second } = await twoAdmins();
  const set = (evidence_days, detail_days) => setRetention(first, { evidence_days, detail_days }, reason);
  expect([await set(60, null), await set(90, null), await set(120, 365), await set(30, null)]).toEqual([
    "unchanged",
    "changed",
    "requested",
    "requested",
  ]);
  expect(await retentionOf(first)).toEqual({ evidence_days: 90, detail_days: null });
  const [one, other] = await changesAwaiting(second);
  await confirmChange(second, one.id);
  await expect(confirmChange(second, other.id)).rejects.toThrow("periods have changed");
  expect(await retentionOf(first)).toEqual({ evidence_days: 120, detail_days: 365 });
});

test("releasing a hold and giving oneself a grant need the second admin too, and auditors see both", async () => {
  const { first, second, person } = await twoAdmins();
  await placeHold(first, "tr_conv_a", "Lawsuit");
  await expect(releaseHold(first, "tr_conv_a", "Settled")).rejects.toThrow("Another admin");
  await requestRelease(first, "tr_conv_a", "Settled");
  await changeAccess(first, { email: first.email, roles: ["admin"], grants: ["evidence"], reason });
  const state = async () => [
    (await listHolds(first)).length,
    (await listMembers(first)).find(({ id }) => id === first.id).grants,
  ];
  expect(await state()).toEqual([1, []]);
  for (const { id } of await changesAwaiting(second)) await confirmChange(second, id);
  expect(await state()).toEqual([0, ["evidence"]]);
  expect(
    (await listActivity(await person("auditor"), { group: "confirmed" })).items.map(({ who, what }) => [who, what]),
  ).toEqual([
    [second.email, `Confirmed the request of ${first.email} to give themselves evidence`],
    [second.email, `Confirmed the request of ${first.email} to release the hold on a trace`],
    [first.email, "Asked to give themselves evidence"],
    [first.email, "Asked to release the hold on a trace"],
  ]);
});

test("the auditor's list pages through every entry once", async () => {
  const log = await newLog();
  for (let days = 61; days < 121; days++)
    await setRetention(log.operator, { evidence_days: days, detail_days: null }, reason);
  const first = await listActivity(log.operator);
  const second = await listActivity(log.operator, { before: first.next });
  expect([...first.items, ...second.items].map(({ seq }) => seq)).toEqual(Array.from({ length: 62 }, (_, n) => 61 - n));
  expect(second.next).toBeUndefined();
});
