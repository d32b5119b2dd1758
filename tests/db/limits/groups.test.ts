import { expect, test } from "vitest";
import { cardOf } from "@/lib/server/features/approvals/card";
import { waitingRequests } from "@/lib/server/features/approvals/inbox";
import { readConcerns } from "@/lib/server/features/home/home";
import { openTestInstall } from "../../support/install";
import { startApi } from "../../support/server";
import { desk, later, PER_CUSTOMER, refusal } from "./desk";

await openTestInstall();
const api = await startApi();
const asking = (approval) => ({ review_mode: "pre_approval", approval });
const mine = async (approver) => (await waitingRequests(approver)).mine.map(({ id }) => id);

test("only a group's members approve or edit, though any approver may deny", async () => {
  const { propose, decide, approver, person } = await desk([], asking({ group: "finance" }));
  const fran = await person("approver", { groups: ["finance"] });
  const [one, other] = [await propose(1), await propose(2)];
  const refused = await api.post(approver.token, `/actions/${one.action_id}/decision`, {
    decision: "approved",
    input_hash: one.input_hash,
  });
  expect([refused.status, refused.body.error.code]).toEqual([403, "not_in_group"]);
  expect(await refusal(decide(one, { edits: { "input.amount": 5 } }))).toBe("not_in_group");
  expect([await mine(approver), await mine(fran)]).toEqual([[], [one.action_id, other.action_id]]);
  expect((await decide(other, { decision: "denied" })).state).toBe("denied");
  expect((await decide(one, {}, fran)).state).toBe("approved");
});

test("when a rule and a limit both ask, each one's group must be among the approvers", async () => {
  const rules = [{ id: "large", when: "input.amount > 100", then: "require_approval", group: "finance" }];
  const { propose, decide, person, begin } = await desk([{ ...PER_CUSTOMER, group: "risk" }], { rules });
  const member = (...groups) => person("approver", { groups });
  const [fran, finn, rita, both] = [
    await member("finance"),
    await member("finance"),
    await member("risk"),
    await member("risk", "finance"),
  ];
  const action = await propose(30_000);
  expect(await decide(action, {}, fran)).toMatchObject({
    state: "awaiting_approval",
    approvals: { given: 1, needed: 2 },
  });
  expect([await mine(fran), await mine(finn), await refusal(decide(action, {}, finn))]).toEqual([
    [],
    [],
    "not_in_group",
  ]);
  expect((await decide(action, {}, rita)).state).toBe("approved");
  expect(await refusal(begin(action))).toBe("granted");
  expect((await decide(await propose(200), {}, both)).state).toBe("approved");
});

test("a request for an empty group waits, the admins are told, and the group above may decide once it has escalated", async () => {
  const approval = { group: "finance", escalate_to: "leads", escalate_after_s: 600 };
  const { propose, decide, person, begin, approver } = await desk([], asking(approval));
  const [admin, lead] = [await person("admin"), await person("approver", { groups: ["leads"] })];
  const action = await propose(1);
  expect((await cardOf(admin, action.action_id)).unstaffed).toEqual(["finance"]);
  expect((await readConcerns(admin)).counts.unstaffed).toBe(1);
  expect(await refusal(decide(action, {}, lead))).toBe("not_in_group");
  expect(await refusal(later(601, () => decide(action, {}, approver)))).toBe("not_in_group");
  expect((await later(601, () => decide(action, {}, lead))).state).toBe("approved");
  expect(await refusal(later(602, () => begin(action)))).toBe("granted");
});

test("a group that is named after the approval is asked at begin", async () => {
  const { propose, decide, apply, begin } = await desk([], asking({}));
  const action = await propose(1);
  await decide(action);
  await apply([], asking({ group: "finance" }));
  expect(await refusal(begin(action))).toBe("approval_pending");
  expect(await refusal(decide(action))).toBe("not_in_group");
});

test("five approvers in a workspace of two are warned of when applied, on the card and on Home, until there are enough", async () => {
  const { apply, propose, decide, person } = await desk([]);
  const [admin] = [await person("admin"), await person("approver", { groups: ["night"] })];
  const rules = [{ id: "large", when: "input.amount > 100", then: "require_approval", approvers: 2, group: "night" }];
  const limits = [{ ...PER_CUSTOMER, approvers: 3 }];
  const warnings = async () => (await apply(limits, { ...asking({ approvers: 5 }), rules })).warnings;
  expect(await warnings()).toEqual([
    "refund needs 5 approvers, but the workspace has 2.",
    'The rule "large" of refund needs 2 approvers, but the group night has 1.',
    'The limit "per-customer" needs 3 approvers, but the workspace has 2.',
  ]);
  const action = await propose(1);
  const shown = async () => [
    (await cardOf(admin, action.action_id)).lacking,
    (await readConcerns(admin)).counts.unstaffed,
  ];
  await decide(action);
  expect(await shown()).toEqual([3, 1]);

  for (let added = 0; added < 3; added++) await person("approver", { groups: ["night"] });
  expect([await warnings(), await shown()]).toEqual([[], [0, 0]]);
});
