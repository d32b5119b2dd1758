import { recordEvents } from "@/lib/server/core/record/record";
import { caseLines } from "../support/cases";
import { expect, expectAccessible, test } from "./fixtures";

const message = (conversation_id, text, turn = 0) => ({
  event_type: "message.recorded",
  conversation_id,
  trace_id: `${conversation_id}_${turn}`,
  role: "customer",
  text,
});

test("a match shows how its conversation began and ended, and older matches follow", async ({ page, signIn, team }) => {
  await recordEvents(team.operator, [
    ...caseLines("stories.jsonl"),
    ...Array.from({ length: 60 }, (_, n) => message(`c${n}`, "My lamp broke")),
  ]);
  await signIn("support");
  await page.goto("/search?q=conv_double-refund");
  const matches = page.getByRole("main").getByRole("listitem");
  await expect(matches).toContainText([/charged twice.*conv_double-refund.*Completed/]);
  await expect(matches.getByTitle(/more than once/)).toBeVisible();
  await expectAccessible(page);

  await page.goto("/search?q=lamp+broke");
  await expect(matches).toHaveCount(50);
  await page.getByRole("link", { name: "Older matches" }).click();
  await expect(matches).toHaveCount(10);
});

test("a word from late in a long conversation opens the part that holds it", async ({ page, signIn, team }) => {
  await recordEvents(
    team.operator,
    Array.from({ length: 260 }, (_, turn) => message("long", turn === 250 ? "The zeppelin leaks" : "Hello", turn)),
  );
  await signIn("support");
  await page.goto("/search?q=zeppelin&go=1");
  await expect(page.getByText("The zeppelin leaks").first()).toBeInViewport();
});
