import { type OperatorCaller, operator } from "@/lib/server/platform/caller";
import { isRefusal } from "@/lib/server/platform/errors";
import { SetupError } from "@/lib/setup-error";
import { version } from "../package.json";
import { argumentsFor, glance, helpOf, usageOf } from "./arguments";
import { type Command, columns, type Outcome, UsageError } from "./command";
import { MODULES } from "./modules";
import { Progress, print, printable } from "./terminal";

const argv = process.argv.slice(2);
const asked = glance(argv);

const OVERVIEW = `Usage: deedbook COMMAND [--workspace NAME] [--json]

${columns(Object.entries(MODULES).map(([name, [summary]]) => [`  ${name}`, summary]))}

Run \`deedbook COMMAND --help\` for a command's options.`;

const plain = (text: string): Outcome => ({ text, json: { text } });

async function invoke(command: Command): Promise<Outcome | undefined> {
  const { args, options, workspace } = argumentsFor(command, argv);
  const progress = new Progress();
  let opening: Promise<OperatorCaller> | undefined;

  async function open(): Promise<OperatorCaller> {
    await (await import("@/lib/server/runtime/install")).openInstall();
    const found = await (await import("@/lib/server/core/workspaces")).findWorkspace(workspace);
    if (found) return operator(found);
    throw new SetupError(
      `There is no workspace named ${workspace}. Add it with \`deedbook workspace add ${workspace}\`.`,
    );
  }

  try {
    const caller = () => (opening ??= open());
    return await command.run({ args, options, json: asked.json, caller, progress: progress.show });
  } catch (error) {
    throw error instanceof UsageError ? new UsageError(`${error.message}\nUsage: ${usageOf(command)}`) : error;
  } finally {
    progress.clear();
    if (opening) await (await import("@/lib/server/runtime/install")).closeInstall();
  }
}

async function dispatch(): Promise<Outcome | undefined> {
  const wantsHelp = asked.help || asked.words[0] === "help";
  const words = asked.words.slice(asked.words[0] === "help" ? 1 : 0);
  const [first] = words;
  if (!first && asked.version) return { text: version, json: { version } };
  if (!first && wantsHelp) return plain(OVERVIEW);
  const load = first && Object.hasOwn(MODULES, first) && MODULES[first]?.[1];
  if (!load) throw new UsageError(first ? `There is no command '${first}'.\n\n${OVERVIEW}` : OVERVIEW);

  const { commands } = await load();
  const called = (length: number) => commands.find(({ name }) => name === words.slice(0, length).join(" "));
  const command = called(2) ?? called(1);
  if (command) return wantsHelp ? plain(helpOf(command)) : invoke(command);
  const choices = commands.map((choice) => `${usageOf(choice)}\n    ${choice.summary}`).join("\n");
  if (wantsHelp) return plain(choices);
  throw new UsageError(`Choose one of:\n${choices}`);
}

/** A file that is missing or a disk that is full needs no stack trace. */
function describe(error: unknown): { code: string; message: string } {
  if (isRefusal(error)) return { code: error.code, message: error.message };
  if (error instanceof UsageError) return { code: "usage", message: error.message };
  if (error instanceof SetupError) return { code: "setup", message: error.message };
  if (error instanceof Error && "syscall" in error) return { code: "system", message: error.message };
  return { code: "internal", message: (error instanceof Error && error.stack) || String(error) };
}

// `deedbook … | head` closes the pipe early, which is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  const outcome = await dispatch();
  if (outcome) print(asked.json ? JSON.stringify(outcome.json) : printable(outcome.text));
  if (outcome?.failed) process.exitCode = 1;
} catch (thrown) {
  const error = describe(thrown);
  if (asked.json) print(JSON.stringify({ error }));
  process.stderr.write(`${printable(error.message)}\n`);
  process.exitCode = error.code === "usage" ? 2 : 1;
}

// Everything is on disk by now. Libraries may have left timers and watchers, which must not keep the process alive.
process.stdout.write("", () => process.stderr.write("", () => process.exit()));
