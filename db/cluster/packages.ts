import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline/promises";
import { SetupError } from "@/lib/setup-error";

/** One program's package under each package manager that has it. */
export interface Package {
  title: string;
  apt: string;
  brew: string;
  conda?: string;
}

export const isRoot: boolean = process.getuid?.() === 0;

/** Where micromamba installs. Root's home will not do, since PostgreSQL runs as another user. */
const condaPrefix: string = isRoot ? "/opt/deedbook-programs" : join(homedir(), ".deedbook-programs");

export const pathFolders = (): string[] => [
  ...(process.env.PATH ?? "").split(delimiter).filter(Boolean),
  "/usr/sbin",
  join(condaPrefix, "bin"),
];

export const findProgram = (name: string): string | undefined =>
  pathFolders()
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));

function installCommands({ apt, brew, conda }: Package): string[] {
  const sudo = isRoot ? "" : "sudo ";
  const verb = existsSync(condaPrefix) ? "install" : "create";
  return [
    findProgram("apt-get") &&
      `${sudo}apt-get update && ${sudo}env DEBIAN_FRONTEND=noninteractive apt-get install -y ${apt}`,
    findProgram("brew") && `brew install ${brew}`,
    findProgram("micromamba") && conda && `micromamba ${verb} -y -p "${condaPrefix}" -c conda-forge ${conda}`,
  ].filter((command) => typeof command === "string");
}

async function agrees(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) return true;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${question} [Y/n] `);
  terminal.close();
  return !/^n/i.test(answer.trim());
}

/** Installs with the machine's own package manager, asking first on a terminal. */
export async function installPackage(wanted: Package): Promise<void> {
  const commands = installCommands(wanted);
  for (const command of commands) {
    if (!(await agrees(`${wanted.title} is not installed. Run \`${command}\`?`))) continue;
    if (spawnSync(command, { shell: true, stdio: ["inherit", 2, 2] }).status === 0) return;
  }
  const fix = commands[0] ? `Install it with: ${commands[0]}` : "Install it, and put its programs on PATH.";
  throw new SetupError(`${wanted.title} is not installed. ${fix}`);
}
