import { readFile } from "node:fs/promises";
import { plural } from "@/lib/domain/words";
import { invalid } from "@/lib/server/platform/errors";
import { type Command, defineCommand } from "../command";
import { printable } from "../terminal";

async function readCatalogue(file: string): Promise<unknown> {
  const bytes = await readFile(file);
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (error) {
    throw invalid(`${file} is not JSON in UTF-8: ${(error as Error).message}`);
  }
}

const ADVICE = `Every tool that is not surely a read is drafted as "pre_approval", so a call of it that nobody approved is a finding.
Set "review_mode" to "sample" for those that may run unasked, then run \`deedbook tools apply FILE\`.`;

export const commands: Command[] = [
  defineCommand({
    name: "tools apply",
    args: "FILE",
    summary: "Replace the tool catalogue, and classify the earlier calls of tools that are new to it",
    async run({ args: [file = ""], caller, progress }) {
      const source = await readCatalogue(file);
      const { applyCatalogue } = await import("@/lib/server/features/catalogue/catalogue");
      const operator = await caller();
      progress("Applying the catalogue and classifying earlier actions");
      const applied = await applyCatalogue(operator, source);
      const state = applied.changed ? "is now in force" : "was already in force";
      const earlier = applied.classified > 0 ? ` Classified ${plural(applied.classified, "earlier action")}.` : "";
      return {
        json: applied,
        text: `Catalogue version ${applied.version}, with ${plural(applied.tools, "tool")}, ${state}.${earlier}`,
      };
    },
  }),
  defineCommand({
    name: "tools suggest",
    args: "-- [COMMAND…]",
    summary: "Print the catalogue with a draft entry for each tool that it lacks: those called, and an MCP server's",
    options: { as: { value: "TOOL", help: "catalogue the MCP server as one tool, as `deedbook mcp --as` does" } },
    async run({ args, options, caller, json }) {
      const { suggestCatalogue } = await import("@/lib/server/features/catalogue/suggest");
      const offered =
        args.length > 0 ? await (await import("../mcp/declared-tools")).declaredTools(args, options.as) : [];
      const suggestion = await suggestCatalogue(await caller(), offered);
      const { tools, added, notes } = suggestion;
      const advice =
        added.length > 0
          ? [`Drafted ${plural(added.length, "tool")}.`, ADVICE, ...notes]
          : ["No unlisted tool has been seen."];
      // On standard error, so that what is printed can be saved and applied.
      if (!json) process.stderr.write(`${printable(advice.join("\n"))}\n`);
      return { json: suggestion, text: JSON.stringify({ tools }, null, 2) };
    },
  }),
];
