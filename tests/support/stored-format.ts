import { join } from "node:path";
import { packageRoot } from "@/lib/package-root";

/** One folder for each released version: what that version wrote, which every later one must open and verify. */
export const STORED_FORMATS = join(packageRoot, "tests/fixtures/formats");

/** The fixtures hold only made-up data, and keys that protect nothing else. */
export const FIXTURE_PASSPHRASE = "a passphrase for test fixtures";
