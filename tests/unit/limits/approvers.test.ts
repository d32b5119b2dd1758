import { expect, test } from "vitest";
import { mayApprove } from "@/lib/domain/approvers";
import { foldAction } from "@/lib/domain/fold";

const at = "2026-07-15T09:00:00.000Z";
const fold = (...events) =>
  foldAction(
    events.map((event, seq) => ({
      source: "gate",
      action_key: "act",
      seq,
      occurred_at: at,
      recorded_at: at,
      ...event,
    })),
  );

// As 0.2 logged them: one group by another name, and an approval that names none.
const request = [
  { event_type: "action.proposed" },
  { event_type: "policy.decided", decision: "approval_required", approver_group: "finance" },
];
const approval = { event_type: "approval.granted", source: "person", approver: { id: "dana" } };

test("a request that waited during the upgrade is bound to its group", () => {
  const may = (...groups) => mayApprove(fold(...request), { id: "eli", identityKeys: [], groups }, at);
  expect([may("finance"), may("support"), may()]).toEqual([true, false, false]);
});

test("an approval that was given before groups bound still stands", () => {
  expect(fold(...request, approval).state).toBe("approved");
  expect(fold(...request, { ...approval, groups: [] }).state).toBe("awaiting_approval");
});
