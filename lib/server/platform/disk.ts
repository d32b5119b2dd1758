import { statfsSync } from "node:fs";
import { config } from "./config";

/** PostgreSQL stops, and cannot start again, if it has no room for its write-ahead log. */
const RESERVE_BYTES = 128 * 1024 * 1024;
const LOOK_EVERY_MS = 100;

let last = { at: Number.NEGATIVE_INFINITY, full: false };

/** Whether writes must be refused to keep the private cluster running. Another database's disk cannot be seen. */
export function diskIsFull(): boolean {
  const { databaseUrl, home } = config();
  if (databaseUrl) return false;
  if (performance.now() - last.at > LOOK_EVERY_MS) {
    const { bavail, bsize } = statfsSync(`${home}/postgres`);
    last = { at: performance.now(), full: bavail * bsize < RESERVE_BYTES };
  }
  return last.full;
}
