import { AsyncLocalStorage } from "node:async_hooks";
import type { Time } from "@/lib/domain/envelope";
import { timeAt } from "@/lib/domain/envelope";
import { shared } from "@/lib/shared";

const pretended = shared("clock", () => new AsyncLocalStorage<Time>());

/** Runs `work` as if it were `time`. For the sample workspace and tests; no request can reach it. */
export const atTime = <T>(time: Date | string | number, work: () => T): T => pretended.run(timeAt(time), work);

export const pretendedTime = (): Time | undefined => pretended.getStore();

export const currentTime = (): Time => pretendedTime() ?? timeAt(Date.now());
