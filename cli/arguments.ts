import { type ParseArgsConfig, parseArgs } from "node:util";
import { type Command, columns, type Invocation, type Options, UsageError } from "./command";

const COMMON: Options = {
  workspace: { value: "NAME", help: "the workspace to act in (default: default)" },
  json: { help: "print the result as JSON" },
  help: { help: "show this help" },
};

export interface Arguments extends Pick<Invocation, "args" | "options"> {
  workspace: string;
}

const spelled = (name: string, value?: string): string => (value ? `--${name} ${value}` : `--${name}`);

export function usageOf({ name, args, options = {} }: Command): string {
  const flags = Object.entries(options).map(([option, { value, required }]) =>
    required ? spelled(option, value) : `[${spelled(option, value)}]`,
  );
  const words = args?.startsWith("--") ? [...flags, args] : [args, ...flags];
  return ["deedbook", name, ...words].filter(Boolean).join(" ");
}

export function helpOf(command: Command): string {
  const options = Object.entries({ ...command.options, ...COMMON });
  const rows = options.map(([name, { value, help }]) => [`  ${spelled(name, value)}`, help]);
  return `${usageOf(command)}\n\n${command.summary}\n\n${columns(rows)}`;
}

function parse(argv: string[], options: Options, strict: boolean) {
  const config: ParseArgsConfig["options"] = {};
  for (const [name, { value }] of Object.entries({ ...options, ...COMMON })) {
    config[name] = value ? { type: "string" } : { type: "boolean", default: false };
  }
  config.help = { type: "boolean", short: "h" };
  try {
    return parseArgs({ args: argv, options: config, allowPositionals: true, strict });
  } catch (error) {
    throw new UsageError((error as Error).message.replace(/\. To specify a positional.*/s, "."));
  }
}

/** What can be told before the command is known. */
export function glance(argv: string[]): { words: string[]; json: boolean; help: boolean; version: boolean } {
  const { positionals, values } = parse(argv, {}, false);
  return { words: positionals, json: !!values.json, help: !!values.help, version: !!values.version };
}

export function argumentsFor(command: Command, argv: string[]): Arguments {
  const { positionals, values } = parse(argv, command.options ?? {}, true);
  const args = positionals.slice(command.name.split(" ").length);
  const names = command.args?.split(" ").filter((name) => name !== "--") ?? [];
  const missing = names.filter((name) => !name.startsWith("["))[args.length];
  if (missing) throw new UsageError(`${missing.replace("…", "")} is missing.`);
  if (args.length > names.length && !command.args?.includes("…")) {
    throw new UsageError(`Unexpected argument '${args[names.length]}'.`);
  }
  for (const [name, { value, required }] of Object.entries(command.options ?? {})) {
    if (required && !values[name]) throw new UsageError(`${spelled(name, value)} is missing.`);
  }
  return { args, options: values as Arguments["options"], workspace: String(values.workspace ?? "default") };
}
