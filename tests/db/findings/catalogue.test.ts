import { beforeEach, expect, test } from "vitest";
import { begin, finish, propose } from "@/lib/server/core/gate";
import { recordEvents } from "@/lib/server/core/record/record";
import { applyCatalogue, catalogueVersions } from "@/lib/server/features/catalogue";
import {
  addEntries,
  draftEntries,
  removeEntry,
  restoreVersion,
  saveEntry,
} from "@/lib/server/features/catalogue/entries";
import { tryEntry } from "@/lib/server/features/catalogue/trial";
import { toolCoverage } from "@/lib/server/features/coverage/coverage";
import { erase } from "@/lib/server/features/privacy/erase";
import type { PersonCaller } from "@/lib/server/platform/caller";
import { caseJson } from "../../support/cases";
import { call } from "../../support/findings";
import { openTestInstall } from "../../support/install";
import { newWorkspace } from "../../support/people";

await openTestInstall();

const { tools } = caseJson("tools.json");
const [refunds] = tools;
const [neverOver1000, smallRefunds] = refunds.rules;
const refundOf = (amount) => ({ payment_id: `pay_${amount}`, amount, currency: "USD", note: "vip" });

let team: Awaited<ReturnType<typeof newWorkspace>>;
let admin: PersonCaller;
beforeEach(async () => {
  team = await newWorkspace();
  admin = await team.person("admin");
  await applyCatalogue(admin, { tools });
  const calls = [1000, 3000, 9000, 200_000].map((amount) =>
    call(`a${amount}`, "payments.create_refund", refundOf(amount), { conversation_id: `conv_${amount}` }),
  );
  await recordEvents(admin, calls);
});

const asking = (when) => ({ ...refunds, rules: [neverOver1000, { ...smallRefunds, when }] });

test("a trial says which past actions a draft would treat otherwise, and changes nothing", async () => {
  expect(await tryEntry(admin, asking("input.amount <= 5000"))).toMatchObject({
    actions: 4,
    before: { allow: 1, require_approval: 2, deny: 1 },
    after: { allow: 2, require_approval: 1, deny: 1 },
    rules: [{ matched: 1 }, { matched: 2 }],
    changed: 1,
    examples: [{ actionId: "a3000", before: "require_approval", after: "allow", rule: "small-refunds" }],
  });
  expect(await catalogueVersions(admin)).toHaveLength(1);
});

test("a trial does not guess where the input is masked or gone", async () => {
  await erase(team.operator, { who: "conv_1000", reason: "Asked to be forgotten" });
  // The largest refund is denied by the first rule, so the masked note is never read.
  expect(await tryEntry(admin, asking("input.note == 'vip'"))).toMatchObject({
    gone: 1,
    masked: 2,
    after: { deny: 1, allow: 0 },
  });
  expect((await tryEntry(admin, asking("input.missing > 1"))).rules[1]).toMatchObject({ matched: 0, failed: 2 });
  await expect(tryEntry(admin, asking("input.amount >"))).rejects.toThrow(/"small-refunds" is not a valid expression/);
});

test("every edit is a version, a stale one is refused, and an old one can be restored", async () => {
  const edit = { ...refunds, review_mode: "policy" };
  await saveEntry(admin, edit, { basedOn: 1, isNew: false });
  await expect(saveEntry(admin, refunds, { basedOn: 1, isNew: false })).rejects.toMatchObject({
    code: "catalogue_changed",
  });
  await expect(saveEntry(admin, refunds, { basedOn: 2, isNew: true })).rejects.toMatchObject({ code: "tool_exists" });
  await removeEntry(admin, { tool: "mail", operation: "send" }, 2);
  await restoreVersion(admin, 1, 3);
  const [, credit, mail, orders] = tools;
  const versions = (await catalogueVersions(admin)).map((version) => version.tools);
  expect(versions).toEqual([tools, [edit, credit, orders], [edit, credit, mail, orders], tools]);
});

test("only an admin edits or tries an entry", async () => {
  const others = await team.person(["support", "approver", "finance", "auditor"]);
  const attempts = [
    () => tryEntry(others, refunds),
    () => saveEntry(others, refunds, { basedOn: 1, isNew: false }),
    () => removeEntry(others, refunds, 1),
    () => addEntries(others, [], 1),
    () => restoreVersion(others, 1, 1),
  ];
  for (const attempt of attempts) await expect(attempt()).rejects.toMatchObject({ status: 403 });
});

test("coverage tells gated from reported, and what is never sent, until a draft fills the gap", async () => {
  const key = await team.key(["gate"], ["refunds:write"]);
  const input = refundOf(500);
  const { action_id } = await propose(key, {
    tool: "payments",
    operation: "create_refund",
    input,
    customer_id: "cus_1",
  });
  const { attempt_id } = await begin(key, action_id, { input });
  await finish(key, action_id, attempt_id, { result: "succeeded", external_reference: "rf_1" });
  await recordEvents(admin, [call("p", "loyalty.add_points", { points: 5 })]);

  const [sent, unlisted] = await toolCoverage(admin);
  const some = { sent: 1, of: 5 };
  expect(sent).toMatchObject({
    actions: 5,
    gated: 1,
    idempotencyKey: some,
    reference: some,
    customer: some,
    agentVersion: { sent: 0, of: 5 },
  });
  expect(unlisted).toMatchObject({ tool: "loyalty", entry: undefined });
  await addEntries(admin, (await draftEntries(admin)).drafts, 1);
  expect((await toolCoverage(admin))[1].entry).toMatchObject({ review_mode: "pre_approval" });
});
