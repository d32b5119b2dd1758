import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { packageRoot } from "@/lib/package-root";
import { type Reference, report } from "./measure";
import type { Rig, Tenant } from "./rig";

/** A guarded call from the `python3` on the path, beside the same call from TypeScript. */
export async function measurePython(rig: Rig, { key }: Tenant, typescript: Reference): Promise<void> {
  const env = {
    ...process.env,
    PYTHONPATH: join(packageRoot, "sdk-python/src"),
    DEEDBOOK_URL: rig.url,
    DEEDBOOK_KEY: key,
    DEEDBOOK_SPOOL: join(rig.folder, "python-spool"),
  };
  try {
    const { stdout } = await promisify(execFile)("python3", [join(packageRoot, "bench/guarded.py")], { env });
    const [plain, inLoop]: [number, number] = JSON.parse(stdout);
    report("A guarded Python call, p50", plain, "ms", typescript);
    report("A guarded async Python call, p50", inLoop, "ms", typescript);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    console.log("| A guarded Python call | not measured: there is no python3 | |");
  }
}
