import { cpSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { version } from "../../package.json";
import { runCli } from "./processes";
import { FIXTURE_PASSPHRASE, STORED_FORMATS } from "./stored-format";

const home = mkdtempSync(join(tmpdir(), "deedbook-fixture-"));
const out = join(STORED_FORMATS, version);

async function deedbook(...args: string[]) {
  const env = {
    DEEDBOOK_HOME: home,
    DATABASE_URL: "",
    DATABASE_OWNER_URL: "",
    DEEDBOOK_BACKUP_KEY: FIXTURE_PASSPHRASE,
  };
  const { code, json, stderr } = await runCli([...args, "--json"], env);
  if (code !== 0) throw new Error(`deedbook ${args.join(" ")} failed:\n${stderr}`);
  return json;
}

try {
  rmSync(out, { recursive: true, force: true });
  mkdirSync(out, { recursive: true });
  await deedbook("tools", "apply", "tests/fixtures/cases/tools.json");
  await deedbook("import", "tests/fixtures/cases/stories.jsonl");
  await deedbook("erase", "conv_clean", "--reason", "So that the fixture holds an erasure.");
  await deedbook("keyring", "rotate");
  await deedbook("export", "--trace", "tr_double-refund", "--out", join(out, "export.jsonl"));
  await deedbook("backup", "--out", join(out, "backup.age"));
  cpSync(join(home, "checkpoints"), join(out, "checkpoints"), { recursive: true });
  console.log(`Wrote ${out}`);
} finally {
  rmSync(home, { recursive: true, force: true });
}
