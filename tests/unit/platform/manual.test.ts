import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const pagesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith(".md") && !file.includes("node_modules"))
    .map((file) => join(folder, file));

const INDEX = "docs/README.md";
const PAGES = [
  "README.md",
  "CHANGELOG.md",
  "sdk/README.md",
  "sdk-python/README.md",
  ...["docs", "examples"].flatMap(pagesIn),
];

const proseOf = (page) => readFileSync(page, "utf8").replace(/^```.*?^```/gms, "");

/** The anchors that GitHub gives a page's headings. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );

const linksOf = (page) =>
  [...proseOf(page).matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g)].map(([written, path, anchor]) => ({
    written,
    file: path ? join(dirname(page), path) : page,
    anchor,
  }));

test("every relative link of the manual leads to a file, and to a heading that it has", () => {
  const broken = PAGES.flatMap((page) =>
    linksOf(page)
      .filter(({ file, anchor }) => !existsSync(file) || (anchor !== undefined && !anchorsOf(file).includes(anchor)))
      .map(({ written }) => `${page}: ${written}`),
  );
  expect(broken).toEqual([]);
});

test("the index lists every page", () => {
  const listed = [INDEX, ...linksOf(INDEX).map(({ file }) => file)];
  expect(pagesIn("docs").filter((page) => !listed.includes(page))).toEqual([]);
});
