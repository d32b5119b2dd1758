import type { Sql } from "./client";

// What a backup and a restore do to all of the database's tables at once, as their owner.

/** Rebuilt by migrations, or meaningless on another day. */
const NOT_DATA = ["migrations", "job_lease"];

/** Each table comes after those that it refers to. */
export async function dataTables(sql: Sql): Promise<string[]> {
  const rows = await sql<{ name: string }[]>`
    with recursive placed (id, depth) as (
      select oid, 0 from pg_class where relkind = 'r' and relnamespace = 'public'::regnamespace
      union
      select conrelid, depth + 1 from placed join pg_constraint on confrelid = id and conrelid <> id
    )
    select relname as name from placed join pg_class on oid = id
    where relname <> all(${NOT_DATA}) group by relname order by max(depth), relname`;
  return rows.map(({ name }) => name);
}

export async function dropEverything(tx: Sql): Promise<void> {
  const drops = await tx<{ statement: string }[]>`
    select format('drop table if exists %s cascade', oid::regclass) as statement from pg_class
    where relkind = 'r' and relnamespace = 'public'::regnamespace
    union all
    select format('drop routine %s', oid::regprocedure) from pg_proc
    where pronamespace = 'public'::regnamespace and oid not in (select objid from pg_depend where deptype = 'e')`;
  for (const { statement } of drops) await tx.unsafe(statement);
}

/** COPY writes ids without drawing them from their sequences. */
export async function advanceSequences(tx: Sql): Promise<void> {
  const columns = await tx<{ relation: string; name: string; sequence: string }[]>`
    select table_name as relation, column_name as name,
      pg_get_serial_sequence(quote_ident(table_name), column_name) as sequence
    from information_schema.columns
    where table_schema = 'public' and (is_identity = 'YES' or column_default like 'nextval(%')`;
  for (const { relation, name, sequence } of columns) {
    await tx`select setval(${sequence}::text::regclass, max(${tx(name)})) from ${tx(relation)}`;
  }
}
