import { readFileSync } from "node:fs";
import { applyCatalogue } from "@/lib/server/features/catalogue/catalogue";
import { casePath } from "../support/cases";
import { importContent, importSample, jsonLines } from "../support/imports";
import { start } from "../support/processes";
import { expect, expectAccessible, test } from "./fixtures";

const STORIES = readFileSync(casePath("stories.jsonl"), "utf8");

test("an admin makes a key, pastes the lines, and sees the events arrive", async ({ page, signIn }) => {
  await signIn("admin");
  await page.goto("/connect");
  await expect(page.getByText("Waiting for the first event")).toBeVisible();
  await page.getByRole("button", { name: "Make a key" }).click();
  const lines = page.locator("pre:visible");
  await expect(lines).toContainText("Bearer dbk_");
  await expectAccessible(page);

  const arrivals = page.getByRole("list", { name: "Newest events" });
  const pasted = await start(["sh", "-c", await lines.innerText()]).done;
  expect(JSON.parse(pasted.stdout)).toMatchObject({ accepted: 1 });
  await expect(arrivals).toContainText("get_order");

  await page.getByRole("link", { name: "OpenTelemetry" }).click();
  await expect(lines).toContainText("Bearer%20dbk_");
  const example = await start(["sh", "-c", `${await lines.innerText()}\nnode examples/otlp/agent.mjs`]).done;
  expect(example.code, example.stderr).toBe(0);
  await expect(arrivals).toContainText("create_refund by billing-support");
});

test("an upload keeps the good lines and names the bad one, past the size that a form could carry", async ({
  page,
  signIn,
}) => {
  await signIn("admin");
  await page.goto("/connect?way=file");
  const buffer = Buffer.from(`${STORIES}{"cut\n${" ".repeat(12 * 2 ** 20)}\n${STORIES}`);
  // A file chosen before the page's script has loaded starts nothing.
  await expect(async () => {
    await page.getByLabel("Choose files").setInputFiles({ name: "runs.jsonl", mimeType: "text/plain", buffer });
    await expect(page.getByText("runs.jsonl")).toBeVisible({ timeout: 2000 });
  }).toPass();
  await expect(page.getByText("Imported 81 new events, 81 already recorded, 1 rejected.")).toBeVisible();
  await expect(page.getByText("Line 82: This is not valid JSON")).toBeVisible();
  await expectAccessible(page);
});

test("an upload needs an admin, this site and this workspace", async ({ page, signIn, team, baseURL }) => {
  const upload = async (origin, into = team.workspace.name) =>
    (
      await page.request.post(`/w/${into}/connect/upload`, { data: STORIES, headers: origin ? { origin } : {} })
    ).status();
  expect(await upload(baseURL)).toBe(401);
  await signIn("support");
  expect(await upload(baseURL)).toBe(403);
  await page.goto("/connect");
  await expect(page.getByText("Only an admin makes keys")).toBeVisible();
  await signIn("admin");
  expect([
    await upload("https://other.example.com"),
    await upload(undefined),
    await upload(baseURL, "default"),
  ]).toEqual([403, 403, 404]);
  expect(await upload(baseURL)).toBe(200);
});

test("what is not understood is shown by its shape, until an admin dismisses it", async ({ page, signIn, team }) => {
  const parts = [{ type: "acme_run", input: { note: "recovering from surgery" } }];
  await signIn("admin");
  await page.goto("/connect");
  await expect(page.getByText("Waiting for the first event")).toBeVisible();
  await importContent(team.operator, jsonLines([{ messages: [{ role: "assistant", content: parts }] }]));
  const unread = page.getByRole("list", { name: "Not understood" });
  await expect(unread).toContainText("1 record from files", { timeout: 15_000 });
  await expect(unread).toContainText('{"type":"acme_run","input":{"note":"…"}}');
  await expectAccessible(page);
  await unread.getByRole("button", { name: "Dismiss" }).click();
  await expect(unread).toBeHidden();
});

test("Coverage names a path that finds nothing, and offers one that does", async ({ page, signIn, team }) => {
  const refund = { tool: "refund", kind: "refund", review_mode: "sample", reference: "output.refund_id" };
  await applyCatalogue(team.operator, { tools: [refund] });
  await importSample(team, "other/bedrock-converse.json");
  await signIn("support");
  await page.goto("/tools/coverage");
  const spots = page.getByRole("list", { name: "Blind spots" });
  await expect(spots).toContainText("output.refund_id, finds nothing in its latest 2 calls");
  await expect(spots).toContainText('"reference": "output.id"');
  await expectAccessible(page);
});
