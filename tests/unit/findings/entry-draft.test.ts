import { expect, test } from "vitest";
import { entryJson, toDraft } from "@/components/tools/entry-draft";
import { catalogueChanges } from "@/lib/domain/catalogue-changes";
import sample from "@/lib/server/features/sample/catalogue.json";
import support from "../../fixtures/cases/support-tools.json";
import cases from "../../fixtures/cases/tools.json";

const everything = {
  ...cases.tools[0],
  sample_rate: 0.07,
  customer: "input.customer",
  error_when: "output.ok == false",
  settle_s: 0,
  duplicate_window_s: 1.5,
  approval: { expires_in_s: 60, approvers: 2, group: "leads", escalate_after_s: 30 },
  check: { tool: "find_refund", input: { id: "input.payment_id" } },
};

test.each([everything, ...cases.tools, ...support.tools, ...sample.tools])(
  "the form gives back $tool as it was",
  (entry) => {
    expect(JSON.parse(entryJson(toDraft(entry)))).toEqual(entry);
  },
);

test("two versions differ by the entries and keys that changed", () => {
  const [refund, credit, mail] = cases.tools;
  expect(catalogueChanges([refund, credit], [{ ...refund, review_mode: "policy" }, mail])).toEqual([
    {
      name: "payments.create_refund",
      change: "changed",
      keys: [{ key: "review_mode", before: '"pre_approval"', after: '"policy"' }],
    },
    { name: "mail.send", change: "added", keys: [] },
    { name: "wallet.issue_credit", change: "removed", keys: [] },
  ]);
});
