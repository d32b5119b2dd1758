import { readFileSync } from "node:fs";

export const percentile = (values: readonly number[], p: number): number =>
  values.toSorted((a, b) => a - b)[Math.max(0, Math.ceil((p * values.length) / 100) - 1)] ?? Number.NaN;

export async function millisecondsOf(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** How long each of `count` runs took, one after another, after a few that are not counted. */
export async function timings(
  count: number,
  work: (index: number) => Promise<unknown>,
  warmUps = 10,
): Promise<number[]> {
  const all: number[] = [];
  for (let index = 0; index < warmUps + count; index++) all.push(await millisecondsOf(() => work(index)));
  return all.slice(warmUps);
}

/** Works through `items` with this many at a time, and says how many seconds that took. */
export async function secondsFor<T>(
  items: readonly T[],
  atOnce: number,
  work: (item: T) => Promise<unknown>,
): Promise<number> {
  const queue = items.values();
  async function worker(): Promise<void> {
    for (const item of queue) await work(item);
  }
  return (await millisecondsOf(() => Promise.all(Array.from({ length: atOnce }, worker)))) / 1000;
}

/** A process's resident memory in MB: now (`VmRSS`) or at its peak (`VmHWM`). Zero once it has ended. */
export function memoryOf(pid: number | undefined, field: "VmRSS" | "VmHWM"): number {
  try {
    return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) / 1024;
  } catch {
    return 0;
  }
}

const rounded = (value: number): string => value.toLocaleString("en-US", { maximumSignificantDigits: 3 });

export interface Reference {
  name: string;
  value: number;
}

/** Prints a figure as a row of a Markdown table, beside its reference from the same run. */
export function report(what: string, value: number, unit: string, reference?: Reference): void {
  const beside = reference
    ? `${reference.name}: ${rounded(reference.value)} (${rounded(value / reference.value)}×)`
    : "";
  console.log(`| ${what} | ${rounded(value)} ${unit} | ${beside} |`);
}

export function heading(title: string): void {
  console.log(`\n### ${title}\n\n| Measure | Result | Reference |\n|---|---|---|`);
}
