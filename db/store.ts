import { drizzle, type PgRemoteDatabase } from "drizzle-orm/pg-proxy";
import type postgres from "postgres";
import { sql as pool, type Sql, writerPool } from "./client";
import { dialect, THE_LOG, THE_WORKSPACE } from "./scope";

export { byKey, everyWorkspace, sifting } from "./scope";

type Pending = postgres.PendingQuery<postgres.Row[]>;
type Rows = postgres.RowList<unknown[][]>;

/**
 * Drizzle, on a database in which only one workspace's rows exist. Selects, updates and deletes are narrowed to the
 * workspace, and inserts are given it, so no query names it or can forget it.
 */
export interface Store extends Omit<PgRemoteDatabase, "transaction" | "query"> {
  /** Sends a statement that was compiled beforehand, and gives its rows as arrays. */
  send(statement: Statement, parameters?: unknown[]): Promise<Rows>;
  /** On the same connection and the same log, but with the rows that a rebuild is making in place of the real ones. */
  scratch(): Store;
}

/** A statement's text, in the pieces between its parameters. The driver knows it again by the array itself, which is quickest. */
export type Statement = TemplateStringsArray;

/** `text` has each of its parameters once, in order. */
export function statementOf(text: string): Statement {
  const pieces = text.split(/\$\d+/);
  return Object.assign(pieces, { raw: pieces });
}

interface Owner {
  id: number;
}

/** Scratch rows lie in the real tables, under an id that no workspace has, so making them takes no privilege. */
export const scratchIdOf = ({ id }: Owner): number => -id;

/** Past this a statement is a list of values, whose text differs with its length. Each would stay prepared. */
const MOST_PARAMETERS_PREPARED = 60;

function idOf(owner: Owner | undefined): number {
  if (!owner) throw new Error("This query needs a workspace. Use its store, or say everyWorkspace(table).");
  return owner.id;
}

function makeStore(
  owner: Owner | undefined,
  connection: () => Sql,
  ask: (query: Pending) => Promise<unknown>,
  logOwner = owner,
): Store {
  const filledIn = (value: unknown): unknown => {
    if (value === THE_WORKSPACE) return idOf(owner);
    return value === THE_LOG ? idOf(logOwner) : value;
  };
  const valuesOf = (parameters: unknown[]) => parameters.map(filledIn) as never[];
  const askForArrays = (query: Pending) => ask(query.values() as unknown as Pending) as Promise<Rows>;
  const send: Store["send"] = (statement, parameters = []) =>
    askForArrays(connection()(statement, ...valuesOf(parameters)));
  const orm = drizzle(
    async (text, parameters, method) => {
      const prepare = parameters.length <= MOST_PARAMETERS_PREPARED;
      const query = connection().unsafe<postgres.Row[]>(text, valuesOf(parameters), { prepare });
      return { rows: (await (method === "all" ? askForArrays(query) : ask(query))) as unknown[] };
    },
    {},
    () => dialect,
  );
  const scratch = (): Store => makeStore(logOwner && { id: scratchIdOf(logOwner) }, connection, ask, logOwner);
  return Object.assign(orm, { send, scratch });
}

export const storeOf = (workspace: Owner): Store => makeStore(workspace, pool, (query) => query);

/** On the commits' own pool: for what the gate must read before its lock, so that slow reads cannot hold it up. */
export const urgentStore = (workspace: Owner): Store => makeStore(workspace, writerPool, (query) => query);

/** For the tables that belong to no workspace, such as users. It refuses any other, short of `everyWorkspace`. */
export const installStore = (): Store => makeStore(undefined, pool, (query) => query);

/** Each query runs under these settings of the planner. */
function planning(settings: Record<string, string>): (workspace: Owner) => Store {
  const calls = Object.entries(settings).map(([name, value]) => `set_config('${name}', '${value}', true)`);
  const setUp = statementOf(`select ${calls.join(", ")}`);
  return (workspace) => makeStore(workspace, pool, async (query) => (await pool().batch([pool()(setUp), query]))[1]);
}

/** Plans each query for its very values. A plan that suits a common tool would scan the table for a rare one. */
export const plannedAfresh = planning({ plan_cache_mode: "force_custom_plan" });

/** For summing many rows into few groups. The planner takes an expression to have many values, and would sort on disk. */
export const summing = planning({ plan_cache_mode: "force_custom_plan", enable_sort: "off" });

/**
 * A store on a connection that is in a transaction. Queries that are started with no `await` between them travel as
 * one message, in order, and get one reply: `await Promise.all([one, other])` is one round trip.
 */
export function storeOn(connection: Sql, workspace?: Owner): Store & { close(): void } {
  const waiting: Pending[] = [];
  let answers: Promise<unknown[]>;
  let isClosed = false;
  // Drizzle starts a query one microtask after it is awaited, so the message waits for two.
  const sendWaiting = async (): Promise<unknown[]> => {
    await undefined;
    await undefined;
    const queries = waiting.splice(0);
    // Work that was under way when the transaction failed must not go on outside it.
    if (isClosed) throw new Error("The transaction has ended.");
    return connection.batch(queries);
  };
  const store = makeStore(
    workspace,
    () => connection,
    async (query) => {
      if (waiting.length === 0) answers = sendWaiting();
      const place = waiting.push(query) - 1;
      return (await answers)[place];
    },
  );
  return Object.assign(store, {
    close(): void {
      isClosed = true;
    },
  });
}

/** A transaction that does not take the workspace's lock, and so cannot append to the log. */
export async function inTransaction<T>(
  workspace: Owner | undefined,
  work: (store: Store) => Promise<T>,
  mode = "",
): Promise<T> {
  return (await pool().begin(mode, (tx) => work(storeOn(tx, workspace)))) as T;
}
