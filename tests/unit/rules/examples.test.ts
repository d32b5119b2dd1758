import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { compileCatalogue } from "@/lib/domain/catalogue";
import { catalogueJsonSchema } from "@/lib/domain/catalogue-schema";
import { runTests } from "@/lib/domain/trial/tests";

const read = (file) => readFileSync(file, "utf8");

function resultsOf(source) {
  const { catalogue, problems } = compileCatalogue(source);
  expect(problems).toBeUndefined();
  return [...runTests(catalogue)];
}

const catalogueIn = (page) => [...read(page).matchAll(/```json\n(\{\n.*?)```/gs)].map(([, text]) => JSON.parse(text));
const [reference, referenceTests] = catalogueIn("docs/rules.md");

test.each([
  ["the airline", JSON.parse(read("examples/airline/tools.json"))],
  ["the help desk", JSON.parse(read("examples/it-helpdesk/tools.json"))],
  ["the reference", { ...reference, ...referenceTests }],
  ["the guide", catalogueIn("docs/guides/write-rules.md")[0]],
])("%s passes its own tests", (_, source) => {
  const results = resultsOf(source);
  expect(results.length).toBeGreaterThan(1);
  expect(results.filter(({ passed }) => !passed)).toEqual([]);
});

test("a test fails on the wrong rule, and on a tool that the catalogue lacks", () => {
  const [good] = referenceTests.tests;
  const tests = [
    { ...good, rule: "large" },
    { ...good, before: [{ tool: "ordres" }] },
  ];
  expect(resultsOf({ ...reference, tests }).map(({ problem }) => problem)).toEqual([
    'Expected approved by "large", but got approved by "within-total".',
    "ordres is not in the catalogue.",
  ]);
});

test("the published JSON Schema is the catalogue's (after a change: npx vitest run tests/unit/rules -u)", async () => {
  await expect(`${JSON.stringify(catalogueJsonSchema(), null, 2)}\n`).toMatchFileSnapshot(
    "../../../docs/catalogue.schema.json",
  );
});
