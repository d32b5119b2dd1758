import { Refusal } from "@/lib/server/platform/errors";

export const overloaded = (): Refusal =>
  new Refusal(503, "overloaded", "Too many writes are waiting. Send the same request again shortly.");

export const diskFull = (): Refusal =>
  new Refusal(
    503,
    "disk_full",
    "The database's disk is full, so nothing was stored. Free some space, then send it again.",
  );

// SQLSTATE classes: connection, insufficient resources, operator intervention, system error; then single states.
const UNAVAILABLE_STATE = /^(08|53|57|58|55P03|25P03|25006|40001|40P01)/;
const UNAVAILABLE_SOCKET =
  /^(CONNECT|ECONN|EPIPE|ENOENT|ETIMEDOUT|EHOST|ENET|ENOTFOUND|EAI_|QUERY_TIMEOUT|QUEUE_TIMEOUT)/;

/** A 503 if the fault lies with the database or the way to it, and not with what was asked. */
export function asOutage(error: unknown): Refusal | undefined {
  const { code, cause } = (error ?? {}) as { code?: unknown; cause?: unknown };
  if (typeof code !== "string") return cause ? asOutage(cause) : undefined;
  if (code === "disk_full" || code === "53100") return diskFull();
  if (!UNAVAILABLE_STATE.test(code) && !UNAVAILABLE_SOCKET.test(code)) return undefined;
  return new Refusal(
    503,
    "database_unavailable",
    "The database is not answering. Send the same request again shortly.",
  );
}
