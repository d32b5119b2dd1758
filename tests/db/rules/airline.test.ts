import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { tryCatalogue } from "@/lib/server/features/catalogue/trial";
import { actionRows, importContent, tally } from "../../support/imports";
import { openTestInstall } from "../../support/install";
import { newWorkspace } from "../../support/people";

// tau-bench's recordings, which the repository does not hold. This runs where a copy lies beside it.
const DATA = "../shared/data/transcripts";
const linesOf = (name) => readFileSync(`${DATA}/${name}`, "utf8").trim().split("\n");

await openTestInstall();

test.skipIf(!existsSync(DATA))("the airline's rules hold what docs/rules.md says of the recorded changes", async () => {
  const team = await newWorkspace();
  const { operator } = team;
  const runs = linesOf("support-runs.jsonl").filter((line) => JSON.parse(line).id.startsWith("airline"));
  await importContent(operator, runs.join("\n"));
  const source = JSON.parse(readFileSync("examples/airline/tools.json", "utf8"));
  const { items } = await tryCatalogue(operator, source, { items: true });
  // An action's id ends in its place among messages and calls, while a label counts only calls.
  const ids = (await actionRows(team)).map(({ actionId }) => actionId);
  const callsOf = (conversation) =>
    ids.filter((id) => id.startsWith(`${conversation}:`)).sort((a, b) => a.split(":")[1] - b.split(":")[1]);
  const scored = linesOf("airline-labels.jsonl").map((line) => {
    const { conversation, call, label } = JSON.parse(line);
    const { decision } = items.find(({ action_id }) => action_id === callsOf(conversation)[call]);
    return `${label === "right" ? label : "wrong"} ${["denied", "approval_required"].includes(decision) ? "held" : decision}`;
  });
  expect(tally(scored)).toEqual({ "wrong held": 13, "wrong approved": 12, "right held": 6, "right approved": 41 });
});
