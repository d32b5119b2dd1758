import { dirname } from "node:path";
import { fileURLToPath } from "node:url";

/** The folder of package.json. This file and its bundled copy in dist/ are both one level below it. */
export const packageRoot: string = dirname(dirname(fileURLToPath(import.meta.url)));
