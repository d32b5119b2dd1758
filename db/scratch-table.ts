import { toSnakeCase } from "drizzle-orm/casing";
import { getTableConfig, type PgColumn, type PgTable } from "drizzle-orm/pg-core";
import { THE_WORKSPACE } from "./scope";
import { type Statement, type Store, scratchIdOf, statementOf } from "./store";

/** A row's key without the workspace, as the JSON text of an object. */
export type RowKey = string;

type Owner = Parameters<typeof scratchIdOf>[0];

const sqlNameOf = ({ name }: PgColumn): string => `"${toSnakeCase(name)}"`;

const namesOf = (columns: PgColumn[]): string[] =>
  columns.flatMap((column) => (column.name === "workspaceId" || column.generated ? [] : sqlNameOf(column)));

const listOf = (names: string[], from: string): string => names.map((name) => `${from}.${name}`).join(", ");

/**
 * One table's scratch rows, beside its real ones. A store sees only one of the two, so these statements are written
 * out, with their names from the schema.
 */
export class ScratchTable {
  private readonly statements: Record<"differing" | "copy" | "removeExtra" | "list" | "remove", Statement>;

  constructor(readonly table: PgTable) {
    const { name, columns, primaryKeys, uniqueConstraints } = getTableConfig(table);
    const unique = (primaryKeys[0] ?? uniqueConstraints[0])?.columns;
    if (!unique) throw new Error(`The rows of ${name} have no key to be compared by.`);
    const [key, all] = [namesOf(unique), namesOf(columns)];

    const digests = (owner: string): string => `(
      select ${key}, sha256(convert_to(row(${all})::text, 'UTF8')) as digest
      from ${name} where workspace_id = ${owner})`;
    const asked = (json: string): string => `json_populate_recordset(null::${name}, ${json}::text::json) as asked`;
    // As `byKey` does, unless the key itself starts with the workspace.
    const workspace = unique[0]?.name === "workspaceId" ? "workspace_id" : "workspace_id + 0";
    const find = (what: string, owner: string): string => `(
      select ${what} from ${name} as found
      where (${listOf(key, "found")}) = (${listOf(key, "asked")}) and ${workspace} = ${owner} limit 1)`;

    this.statements = {
      differing: statementOf(`
        select (select to_json(one) from (select ${key}) as one)::text
        from ${digests("$1")} as stored full join ${digests("$2")} as scratch using (${key})
        where stored.digest is distinct from scratch.digest order by scratch.digest is null`),
      copy: statementOf(`
        insert into ${name} (workspace_id, ${all})
        select $1::integer, ${listOf(all, "scratch")} from ${asked("$2")}, lateral ${find("*", "$3")} as scratch
        on conflict (${unique.map(sqlNameOf)}) do update set (${all}) = row(${listOf(all, "excluded")})`),
      removeExtra: statementOf(`
        delete from ${name} where ctid = any(array(
          select ${find("ctid", "$1")} from ${asked("$2")} where ${find("1", "$3")} is null))`),
      list: statementOf(`select ctid::text from ${name} where workspace_id = $1 limit $2`),
      remove: statementOf(`delete from ${name} where ctid = any($1::text::tid[]) and workspace_id + 0 = $2`),
    };
  }

  /** The rows that are not the same on both sides. Those that scratch lacks come last. It reads all of both. */
  async differing(store: Store, owner: Owner): Promise<RowKey[]> {
    const rows = await store.send(this.statements.differing, [THE_WORKSPACE, scratchIdOf(owner)]);
    return rows.map(([key]) => key as RowKey);
  }

  /** Makes these real rows what they are in scratch, which may be absent. */
  async copy(store: Store, owner: Owner, keys: readonly RowKey[]): Promise<void> {
    const { copy, removeExtra } = this.statements;
    await Promise.all(
      [copy, removeExtra].map((one) => store.send(one, [THE_WORKSPACE, `[${keys}]`, scratchIdOf(owner)])),
    );
  }

  /** Where some of the scratch rows lie, for `remove`. */
  async addresses(store: Store, owner: Owner, most: number): Promise<string[]> {
    const rows = await store.send(this.statements.list, [scratchIdOf(owner), most]);
    return rows.map(([address]) => address as string);
  }

  async remove(store: Store, owner: Owner, addresses: readonly string[]): Promise<void> {
    await store.send(this.statements.remove, [`{${addresses.map((one) => `"${one}"`)}}`, scratchIdOf(owner)]);
  }
}
