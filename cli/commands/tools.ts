import { readFile } from "node:fs/promises";
import type { Catalogue } from "@/lib/domain/catalogue";
import { catalogueChanges } from "@/lib/domain/catalogue-changes";
import { runTests } from "@/lib/domain/trial/tests";
import { plural } from "@/lib/domain/words";
import { validCatalogue } from "@/lib/server/features/catalogue/valid";
import { invalid } from "@/lib/server/platform/errors";
import { SetupError } from "@/lib/setup-error";
import { isJsonObject } from "@/sdk/src/json";
import { type Command, defineCommand, UsageError } from "../command";
import { printable } from "../terminal";
import { keeperFor } from "../tools/keeper";
import { changesText, testsText, trialText } from "../tools/reports";

async function readJson(file: string): Promise<unknown> {
  const bytes = await readFile(file);
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (error) {
    throw invalid(`${file} is not JSON in UTF-8: ${(error as Error).message}`);
  }
}

/** A file that was saved from `GET /catalogue` names the version that it may replace. */
async function readCatalogue(file: string): Promise<{ catalogue: Catalogue; basedOn?: number }> {
  const read = await readJson(file);
  if (!isJsonObject(read) || !Number.isInteger(read.version)) return { catalogue: await validCatalogue(read) };
  const { version, ...source } = read;
  return { catalogue: await validCatalogue(source), basedOn: version as number };
}

const PERIOD = {
  from: { value: "WHEN", help: "the first day (in UTC) or instant to try it on" },
  to: { value: "WHEN", help: "the last day, or the instant to stop at" },
} as const;

const ADVICE = `Every tool that is not surely a read is drafted as "pre_approval", so a call of it that nobody approved is a finding.
Set "review_mode" to "sample" for those that may run unasked, then run \`deedbook tools apply FILE\`.`;

export const commands: Command[] = [
  defineCommand({
    name: "tools apply",
    args: "FILE",
    summary: "Replace the tool catalogue, and classify the earlier calls of tools that are new to it",
    options: { "dry-run": { help: "apply nothing: show the difference, the tests and a trial" }, ...PERIOD },
    async run({ args: [file = ""], options: { from, to, "dry-run": isDry }, caller, json, progress }) {
      if (!isDry && (from ?? to) !== undefined) throw new UsageError("--from and --to go with --dry-run.");
      const { catalogue, basedOn } = await readCatalogue(file);
      const keeper = await keeperFor(caller);
      if (isDry) {
        const { version, ...inForce } = await keeper.inForce();
        const [changes, tests] = [catalogueChanges(inForce, catalogue.source), [...runTests(catalogue)]];
        progress("Trying the catalogue on the recorded actions");
        const trial = await keeper.trial(catalogue.source, { from, to, items: json });
        const isStale = basedOn !== undefined && basedOn !== version && changes.length > 0;
        const end = isStale
          ? `The file is a change to version ${basedOn}, so it would be refused.`
          : "Nothing was applied.";
        return {
          json: { version, changes, tests, trial },
          text: [changesText(changes, version), testsText(tests), trialText(trial), end].join("\n\n"),
          failed: isStale || tests.some(({ passed }) => !passed),
        };
      }
      progress("Applying the catalogue and classifying earlier actions");
      const applied = await keeper.apply(catalogue.source, basedOn);
      const state = applied.changed ? "is now in force" : "was already in force";
      const earlier = applied.classified > 0 ? ` Classified ${plural(applied.classified, "earlier action")}.` : "";
      return {
        json: applied,
        text: [
          `Catalogue version ${applied.version}, with ${plural(applied.tools, "tool")}, ${state}.${earlier}`,
          ...applied.warnings,
        ].join("\n"),
      };
    },
  }),
  defineCommand({
    name: "tools try",
    args: "FILE",
    summary: "Say what a catalogue would have held of the recorded actions. It stores nothing.",
    options: PERIOD,
    async run({ args: [file = ""], options: { from, to }, caller, json, progress }) {
      const { catalogue } = await readCatalogue(file);
      const keeper = await keeperFor(caller);
      progress("Trying the catalogue on the recorded actions");
      const trial = await keeper.trial(catalogue.source, { from, to, items: json });
      return { json: trial, text: trialText(trial) };
    },
  }),
  defineCommand({
    name: "tools test",
    args: "FILE",
    summary: "Check a catalogue and run its tests, with no server or database",
    async run({ args: [file = ""] }) {
      const items = [...runTests((await readCatalogue(file)).catalogue)];
      const failed = items.filter(({ passed }) => !passed).length;
      return { json: { passed: items.length - failed, failed, items }, text: testsText(items), failed: failed > 0 };
    },
  }),
  defineCommand({
    name: "tools show",
    summary: "Print the catalogue in force, as a file that can be applied",
    async run({ caller }) {
      const { version, ...source } = await (await keeperFor(caller)).inForce();
      return { json: { version, ...source }, text: JSON.stringify(source, null, 2) };
    },
  }),
  defineCommand({
    name: "tools suggest",
    args: "-- [COMMAND…]",
    summary: "Print the catalogue with a draft entry for each tool that it lacks: those called, and an MCP server's",
    options: { as: { value: "TOOL", help: "catalogue the MCP server as one tool, as `deedbook mcp --as` does" } },
    async run({ args, options, caller, json }) {
      // A draft of this machine's catalogue would then be applied over the server's.
      if (process.env.DEEDBOOK_TOKEN)
        throw new SetupError("`tools suggest` reads the database. Unset DEEDBOOK_TOKEN, or draft on the Tools page.");
      const { suggestCatalogue } = await import("@/lib/server/features/catalogue/suggest");
      const offered =
        args.length > 0 ? await (await import("../mcp/declared-tools")).declaredTools(args, options.as) : [];
      const suggestion = await suggestCatalogue(await caller(), offered);
      const { added, notes, ...source } = suggestion;
      const advice =
        added.length > 0
          ? [`Drafted ${plural(added.length, "tool")}.`, ADVICE, ...notes]
          : ["No unlisted tool has been seen."];
      // On standard error, so that what is printed can be saved and applied.
      if (!json) process.stderr.write(`${printable(advice.join("\n"))}\n`);
      return { json: suggestion, text: JSON.stringify(source, null, 2) };
    },
  }),
];
