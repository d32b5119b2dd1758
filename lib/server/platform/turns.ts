import { shared } from "@/lib/shared";

const lastInLine = shared("turns", () => new Map<string, Promise<unknown>>());

/** Runs `work` once all earlier work of this process that shares one of its names has ended. */
export async function inTurn<T>(names: readonly string[], work: () => Promise<T>): Promise<T> {
  const earlier = new Set(names.map((name) => lastInLine.get(name)));
  const result = Promise.allSettled(earlier).then(work);
  for (const name of names) lastInLine.set(name, result);
  try {
    return await result;
  } finally {
    for (const name of names) if (lastInLine.get(name) === result) lastInLine.delete(name);
  }
}
