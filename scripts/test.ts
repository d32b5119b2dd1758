import { spawnSync } from "node:child_process";
import { postgresBinaries } from "@/db/cluster/binaries";
import { findProgram, installPackage } from "@/db/cluster/packages";
import { findBrowser } from "./browser";

await postgresBinaries();
if (!findBrowser()) await installPackage({ title: "Chromium", apt: "chromium", brew: "--cask google-chrome" });
if (!findProgram("nginx")) await installPackage({ title: "nginx", apt: "nginx-light", brew: "nginx", conda: "nginx" });
if (!findProgram("openssl"))
  await installPackage({ title: "OpenSSL", apt: "openssl", brew: "openssl", conda: "openssl" });

// Tests make their own installs, and must never reach the developer's.
const ownSetting = /^(DEEDBOOK_(?!BUILD_DIR|TEST_PORT)|DATABASE_|HOST$|PORT$)/;
const env = { ...process.env };
for (const name of Object.keys(env)) if (ownSetting.test(name)) delete env[name];
env.DEEDBOOK_TEST_BUILT = "1";

const results = ["vitest run --project unit --project db", "playwright test"].map((command) =>
  spawnSync("npx", command.split(" "), { env, stdio: "inherit" }),
);
process.exitCode = results.every(({ status }) => status === 0) ? 0 : 1;
