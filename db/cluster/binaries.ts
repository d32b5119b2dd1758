import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { SetupError } from "@/lib/setup-error";
import { installPackage, pathFolders } from "./packages";

const OLDEST_VERSION = 14;

/** Folders that hold one folder a version: Debian's, Red Hat's, Homebrew's and Postgres.app's. */
const VERSIONED_FOLDERS: [parent: string, name: RegExp][] = [
  ["/usr/lib/postgresql", /^\d+$/],
  ["/usr", /^pgsql-\d+$/],
  ["/opt/homebrew/opt", /^postgresql/],
  ["/usr/local/opt", /^postgresql/],
  ["/home/linuxbrew/.linuxbrew/opt", /^postgresql/],
  ["/Applications/Postgres.app/Contents/Versions", /^\d+$/],
];

const outputOf = (program: string, flag: string): string =>
  spawnSync(program, [flag], { encoding: "utf8" }).stdout?.trim() ?? "";

function* candidates(): Generator<string> {
  yield* pathFolders();
  for (const [parent, name] of VERSIONED_FOLDERS) {
    const versions = existsSync(parent) ? readdirSync(parent).filter((entry) => name.test(entry)) : [];
    yield* versions
      .toSorted()
      .reverse()
      .map((version) => join(parent, version, "bin"));
  }
  if (process.env.CONDA_PREFIX) yield join(process.env.CONDA_PREFIX, "bin");
  yield outputOf("pg_config", "--bindir");
}

function findBinaries(version?: number): string | undefined {
  for (const candidate of candidates()) {
    if (!candidate || !existsSync(join(candidate, "initdb"))) continue;
    const folder = dirname(realpathSync(join(candidate, "initdb")));
    const found = Number(/\d+/.exec(outputOf(join(folder, "postgres"), "--version"))?.[0]);
    if (version ? found === version : found >= OLDEST_VERSION) return folder;
  }
}

/** The folder of PostgreSQL's server programs, of the given major version if there is data already. */
export async function postgresBinaries(version?: number): Promise<string> {
  const present = findBinaries(version);
  if (present) return present;
  const title = `PostgreSQL ${version ?? `${OLDEST_VERSION} or later`}`;
  await installPackage({
    title,
    apt: version ? `postgresql-${version}` : "postgresql",
    brew: `postgresql@${version ?? 17}`,
    conda: version ? `postgresql=${version}` : "postgresql",
  });
  const installed = findBinaries(version);
  if (!installed) throw new SetupError(`${title} was not found. Put its bin folder on PATH, or set DATABASE_URL.`);
  return installed;
}
