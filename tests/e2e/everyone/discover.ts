import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createApi } from "@/lib/api/app";
import { packageRoot } from "@/lib/package-root";

/** `w/[workspace]/finance/(tabs)/cases/page.tsx` is served at `/finance/cases`, below a workspace. */
const pathOf = (file: string) =>
  `/${dirname(file.replace("w/[workspace]/", ""))
    .split("/")
    .filter((part) => !/^(\(.*\)|\.)$/.test(part))
    .join("/")}`;

/** These only redirect or say "not found". workspaces.spec.ts tries them. */
const CATCH_ALL = /\[\.\.\.(path|unknown)\]/;

const appFiles = (name: RegExp) =>
  readdirSync(join(packageRoot, "app"), { recursive: true }).filter((file) => name.test(file) && !CATCH_ALL.test(file));

export const apiRoutes = () =>
  createApi()
    .routes.filter(({ method, path }) => `${method} ${path}` !== "ALL /*")
    .map(({ method, path }) => `${method} ${path.replace(/:(\w+)(\{.*\})?/g, "[$1]")}`);

export const pages = () => appFiles(/(^|\/)page\.tsx$/).map((file) => `GET ${pathOf(file)}`);

export const routeHandlers = () =>
  appFiles(/(^|\/)route\.tsx?$/).flatMap((file) => {
    const source = readFileSync(join(packageRoot, "app", file), "utf8");
    const methods = source.matchAll(/(?:function|const|as) (GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)\b/g);
    return [...methods].map(([, method]) => `${method} ${pathOf(file)}`);
  });

/** Every action that the built server will run, by name, with its id and a page that takes it. */
export function serverActions() {
  const file = join(packageRoot, process.env.DEEDBOOK_BUILD_DIR || ".next", "server/server-reference-manifest.json");
  const { node } = JSON.parse(readFileSync(file, "utf8"));
  return new Map(
    Object.entries(node).map(([id, { filename, exportedName, workers }]) => [
      `${pathOf(filename.replace(/^app\//, ""))} ${exportedName}`,
      { id, page: pathOf(Object.keys(workers)[0].replace(/^app\//, "")) },
    ]),
  );
}
