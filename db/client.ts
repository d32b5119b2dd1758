import postgres from "postgres";
import { shared } from "@/lib/shared";

/** A pool, a transaction or a reserved connection. Rows come back in camelCase, with bigint as number. */
export type Sql = postgres.ISql;

interface Clients {
  raw: postgres.Sql;
  /** Commits have their own pool, so that slow reads cannot starve the gate. */
  writer: postgres.Sql;
}

const state = shared<{ clients?: Clients }>("database", () => ({}));

const wholeNumbers: postgres.PostgresType<number> = { to: 20, from: [20], serialize: String, parse: Number };

/** Drizzle hands over JSON as text already. */
const jsonText: postgres.PostgresType<unknown> = {
  to: 114,
  from: [114, 3802],
  serialize: (value) => (typeof value === "string" ? value : JSON.stringify(value)),
  parse: (text: string) => JSON.parse(text),
};

/** The driver's own pause before reconnecting grows to 20 seconds, which would outlast most outages. */
const backoff = (attempt: number): number => Math.min(0.02 * 2 ** attempt, 0.5);

export function connectDatabase(url: string): void {
  const common = { onnotice: () => {}, idle_timeout: 120, connect_timeout: 5, keep_alive: 10, backoff };
  const camel = {
    ...common,
    // PgBouncer may hand its server to another client between two pipelined queries, and the answer goes with it.
    max_pipeline: 1,
    types: { wholeNumbers, jsonText },
    transform: { column: { from: postgres.toCamel }, undefined: null },
  };
  state.clients = {
    raw: postgres(url, { max: 8, ...camel }),
    writer: postgres(url, { max: 8, ...camel }),
  };
}

function clients(): Clients {
  if (!state.clients) throw new Error("The database is not connected. Start Deedbook with `deedbook serve`.");
  return state.clients;
}

export const sql = (): postgres.Sql => clients().raw;
export const writerPool = (): postgres.Sql => clients().writer;

/** Gives the queries under way this many seconds to finish. */
export async function closeDatabase(timeout = 5): Promise<void> {
  const open = state.clients;
  state.clients = undefined;
  if (open) await Promise.all([open.raw, open.writer].map((pool) => pool.end({ timeout })));
}
