import { and, eq, getTableColumns, getTableName, is, type Query, type SQL, sql } from "drizzle-orm";
import {
  alias,
  type PgColumn,
  type PgDeleteConfig,
  PgDialect,
  type PgInsertConfig,
  type PgSelectConfig,
  type PgSelectJoinConfig,
  PgTable,
  type PgUpdateConfig,
} from "drizzle-orm/pg-core";
import { shared } from "@/lib/shared";
import { details, events, evidence } from "./schema/log";
import { WORKSPACE_TABLES } from "./workspace-tables";

// Isolation by structure. Each table with a `workspaceId` column gets the workspace's condition wherever Drizzle's
// builders name it, and a statement that names one in any other way is refused before it is sent.

/** Stands for the workspace among a statement's parameters, until a store that knows it sends the statement. */
export const THE_WORKSPACE: object = shared("the workspace", () => ({}));

/** The same, where the log is read. A scratch store has rows of its own in every table but these. */
export const THE_LOG: object = shared("the log", () => ({}));
const LOG_TABLES = new Set<string>([events, details, evidence].map(getTableName));

const [theWorkspace, theLog] = [sql.param(THE_WORKSPACE), sql.param(THE_LOG)];

type Reach = "by key" | "every workspace";
const reaches = shared("reaches", () => new WeakMap<object, Reach>());

function reaching<Table extends PgTable>(table: Table, reach: Reach): Table {
  const marked = alias(table as PgTable, getTableName(table));
  reaches.set(marked, reach);
  return marked as unknown as Table;
}

/**
 * The one planner hint: the table is to be reached by a key, not by an index that starts with the workspace. While
 * statistics are young the two look alike, and a prepared statement would keep the wrong one as the table grows.
 */
export const byKey = <Table extends PgTable>(table: Table): Table => reaching(table, "by key");

/** The same hint for a condition that is only to sift the rows that a key leads to: no index is used for it. */
export const sifting = (column: PgColumn): SQL<number> => sql`${column} + 0`;

/** All workspaces' rows, for the few queries that find out which workspace is meant, such as a key's. */
export const everyWorkspace = <Table extends PgTable>(table: Table): Table => reaching(table, "every workspace");

function workspaceColumnOf(source: unknown): PgColumn | undefined {
  return is(source, PgTable) ? getTableColumns(source).workspaceId : undefined;
}

/** Left in the text once for each table that was scoped, so that `refuseUnscoped` can count them. */
const SCOPED = "/*scoped*/";
const scoped = sql.raw(SCOPED);

function conditionFor(source: unknown): SQL | undefined {
  const column = workspaceColumnOf(source);
  if (!column) return undefined;
  const reach = reaches.get(source as object);
  if (reach === "every workspace") return sql`${scoped} true`;
  const owner = LOG_TABLES.has(getTableName(source as PgTable)) ? theLog : theWorkspace;
  return sql`${scoped} ${eq(reach === "by key" ? sifting(column) : sql`${column}`, owner)}`;
}

/** Parentheses, since a fragment such as `a or b` would otherwise escape the conditions beside it. */
const narrowed = (condition: SQL | undefined, ...scopes: (SQL | undefined)[]): SQL | undefined =>
  and(...scopes, condition && sql`(${condition})`);

/** A joined table's condition goes with its `on`, so that a left join stays one. */
function scopeJoins(joins: PgSelectJoinConfig[] = []): { joins: PgSelectJoinConfig[]; inWhere: (SQL | undefined)[] } {
  if (joins.some(({ joinType }) => joinType === "right" || joinType === "full")) {
    throw new Error("A right or full join would keep other workspaces' rows. Use a left join or a union.");
  }
  return {
    joins: joins.map((join) => (join.on ? { ...join, on: narrowed(join.on, conditionFor(join.table)) } : join)),
    inWhere: joins.map((join) => (join.on ? undefined : conditionFor(join.table))),
  };
}

const NAMES = `"?(?:${WORKSPACE_TABLES.map(getTableName).join("|")})\\b"?(?!"?\\.)`;
const TABLE_REFERENCE = new RegExp(`\\b(?:from|join|update|into|using)\\s+${NAMES}|,\\s*${NAMES}\\s+where\\b`, "gi");

function refuseUnscoped(text: string): void {
  if ((text.match(TABLE_REFERENCE)?.length ?? 0) === text.split(SCOPED).length - 1) return;
  throw new Error(
    `Name a workspace's table only through from(), a join, insert(), update() or delete(), and list it in db/workspace-tables.ts: ${text}`,
  );
}

class ScopingDialect extends PgDialect {
  override buildSelectQuery(config: PgSelectConfig): SQL {
    const { joins, inWhere } = scopeJoins(config.joins);
    const where = narrowed(config.where, conditionFor(config.table), ...inWhere);
    return super.buildSelectQuery({ ...config, joins, where });
  }

  override buildUpdateQuery(config: PgUpdateConfig): SQL {
    if ("workspaceId" in config.set) throw new Error("A row cannot move to another workspace.");
    const { joins, inWhere } = scopeJoins(config.joins);
    const where = narrowed(config.where, conditionFor(config.table), conditionFor(config.from), ...inWhere);
    return super.buildUpdateQuery({ ...config, joins, where });
  }

  override buildDeleteQuery(config: PgDeleteConfig): SQL {
    return super.buildDeleteQuery({ ...config, where: narrowed(config.where, conditionFor(config.table)) });
  }

  override buildInsertQuery(config: PgInsertConfig): SQL {
    if (!workspaceColumnOf(config.table)) return super.buildInsertQuery(config);
    // An insert from a select takes its workspace from that select, which is scoped itself.
    const isOwn = Array.isArray(config.values) && reaches.get(config.table) !== "every workspace";
    const values = isOwn
      ? (config.values as Record<string, SQL>[]).map((row) => ({ ...row, workspaceId: sql`${theWorkspace}` }))
      : config.values;
    return sql`${super.buildInsertQuery({ ...config, values })} ${scoped}`;
  }

  override sqlToQuery(statement: SQL): Query {
    const query = super.sqlToQuery(statement);
    refuseUnscoped(query.sql);
    return query;
  }
}

export const dialect: PgDialect = new ScopingDialect({ casing: "snake_case" });

// With one table, Drizzle drops the table's name from selected columns, even inside a correlated subquery.
const selecting = dialect as unknown as { buildSelection(fields: unknown): SQL };
const buildSelection = selecting.buildSelection.bind(dialect);
selecting.buildSelection = (fields) => buildSelection(fields);
