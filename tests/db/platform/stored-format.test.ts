import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newInstall } from "../../support/install";
import { runCli } from "../../support/processes";
import { FIXTURE_PASSPHRASE, STORED_FORMATS } from "../../support/stored-format";

test.each(readdirSync(STORED_FORMATS))("what version %s stored still opens and verifies", async (version) => {
  const stored = (name: string) => join(STORED_FORMATS, version, name);
  const env = { ...(await newInstall({ empty: true })), DEEDBOOK_BACKUP_KEY: FIXTURE_PASSPHRASE };
  async function deedbook(...args: string[]) {
    const { code, json, stderr } = await runCli([...args, "--json"], env);
    expect(code, stderr).toBe(0);
    return json;
  }

  cpSync(stored("checkpoints"), join(env.DEEDBOOK_HOME, "checkpoints"), { recursive: true });
  expect((await deedbook("restore", stored("backup.age"))).workspaces).toMatchObject([{ lost_events: 0 }]);
  await deedbook("verify");
  await deedbook("verify", stored("export.jsonl"));
  await deedbook("rebuild");
  expect(JSON.stringify(await deedbook("explain", "rf_double-refund_2"))).toContain("$48.00");
  // Digests are keyed and canonical, so the same events are known again only if neither has changed.
  expect(await deedbook("import", "tests/fixtures/cases/stories.jsonl")).toMatchObject({ accepted: 0, rejected: [] });
});
