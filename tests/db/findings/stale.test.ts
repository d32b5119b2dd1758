import { expect, test } from "vitest";
import { recordEvents } from "@/lib/server/core/record/record";
import { findingHistory } from "@/lib/server/features/findings/history";
import { getFinding, listFindings } from "@/lib/server/features/findings/list";
import { assignFinding, closeFindings, NO_OWNER, resolveFinding } from "@/lib/server/features/findings/work";
import { findingOf } from "../../support/findings";
import { openTestInstall } from "../../support/install";
import { shopWithStories } from "../../support/shop";
import { refusal, SMALL, shop } from "../core/shop";

await openTestInstall();

const note = "Checked";

test("a resolution names the amount and outcome that its author saw, and can be corrected", async () => {
  const team = await shopWithStories();
  const [ann, bob] = [await team.person("finance"), await team.person("finance")];
  const { id, version } = await findingOf(team, "double-refund", "duplicate_effect");
  await recordEvents(team.operator, [
    { event_type: "effect.confirmed", action_id: "act_double-refund_1", external_reference: "rf_third" },
  ]);
  const writeOff = (who, basedOn) => resolveFinding(who, id, { outcome: "written_off", note, basedOn });
  await expect(writeOff(ann, version)).rejects.toThrow("This finding now comes to $96.00.");

  const grown = await getFinding(ann, id);
  const resolved = await writeOff(ann, grown.version);
  await expect(writeOff(bob, grown.version)).rejects.toMatchObject({
    message: "This finding has been resolved: written off.",
    extra: { changed_by: ann.id },
  });
  expect(await refusal(writeOff(bob, undefined))).toBe("already_resolved");

  const corrected = await resolveFinding(bob, id, { outcome: "recovered", note, basedOn: resolved.version });
  expect(corrected.resolution).toMatchObject({ outcome: "recovered", amount: { minor: 9600 } });
  expect((await findingHistory(bob, corrected)).map(({ did }) => did)).toEqual([
    "resolved it: written off, $96.00",
    "resolved it anew: recovered, $96.00",
  ]);
});

test("an owner is not replaced by someone who had not seen them", async () => {
  const team = await shopWithStories();
  const [ann, bob] = [await team.person("support"), await team.person("support")];
  const { id } = await findingOf(team, "double-refund", "blind_retry");
  await assignFinding(ann, id, ann.id, NO_OWNER);
  await expect(assignFinding(bob, id, bob.id, NO_OWNER)).rejects.toMatchObject({ extra: { changed_by: ann.id } });
  await assignFinding(bob, id, bob.id, ann.id);
  expect((await getFinding(bob, id)).ownerId).toBe(bob.id);
});

test("the finding of an action that the gate blocks cannot be closed, and says so once its outcome is known", async () => {
  const { propose, run, check, approver } = await shop();
  const action = await propose(SMALL);
  await run(action, SMALL, "timeout_unknown");
  const [{ id }] = (await listFindings(approver, { kind: "unresolved_unknown" })).items;
  expect(await refusal(resolveFinding(approver, id, { outcome: "handled", note }))).toBe("outcome_unknown");
  expect(await closeFindings(approver, [id], { outcome: "handled", note })).toMatchObject({ closed: 0, blocking: 1 });

  await check(action, "found");
  expect(await getFinding(approver, id)).toMatchObject({
    status: "cleared",
    happened: "An attempt got no answer. Its outcome has been learned since.",
  });
});
