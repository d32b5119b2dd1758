import { readFileSync } from "node:fs";
import { join } from "node:path";

export const casePath = (name: string) => join(import.meta.dirname, "../fixtures/cases", name);

export const caseJson = (name: string) => JSON.parse(readFileSync(casePath(name), "utf8"));

export const caseLines = (name: string) =>
  readFileSync(casePath(name), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

export const usd = (minor: number) => ({ minor, currency: "USD" });
