import { and, eq, isNotNull, isNull, ne, or, type SQL, sql } from "drizzle-orm";
import { anyOf, query } from "@/db/queries";
import { actions, conversations } from "@/db/schema/read";
import { oneOf, type Shape } from "@/db/shapes";
import { byKey, storeOf } from "@/db/store";
import type { Catalogue } from "@/lib/domain/catalogue";
import { isIn } from "@/lib/domain/collections";
import { type Detail, type Key, keyInAlias } from "@/lib/domain/envelope";
import { searchForm } from "@/lib/domain/search-terms";
import { settingsOf } from "@/lib/server/core/log/settings";
import { storedPages } from "@/lib/server/core/log/stored";
import type { Workspace } from "@/lib/server/platform/caller";
import { filterText } from "@/lib/server/platform/filters";
import { keysOf } from "@/lib/server/platform/keys";
import type { Json } from "@/sdk/src/contract";
import { markedClasses } from "@/sdk/src/redact/index";
import { indexedMentions } from "./find";
import { catchUpIfNear } from "./index-maintenance";

// Which actions concern a customer, or a target such as an order. It is more than those that carry its key: a call
// may leave its customer to its conversation, and a refund acts on a payment and only names the order.

export const concerningFilter = {
  for_customer: filterText.optional().describe("The customer's own, and those that name none in their conversations"),
  about: filterText.optional().describe("Those on this target, and those that name it, as a refund names its order"),
};

const MOST_MENTIONS = 5000;
const MOST_READ = 1000;

export interface Target {
  key: Key;
  /** As it is shown, so maybe masked. Null if it is erased, or not known. */
  id: string | null;
  /** No action has it as its target. */
  isOnlyNamed: boolean;
  /** The field that holds it, such as `order_id`. */
  field?: string;
  /** The actions that name it, and act on something else. */
  naming: Key[];
  /** False if there may be more of those. */
  isComplete: boolean;
}

/** The field that a tool's entry takes its target from. */
export const targetFieldOf = (
  catalogue: Catalogue,
  call: { tool: string | null; operation: string | null },
): string | undefined =>
  /^input\.(?:\w+\.)*(\w+)$/.exec(
    catalogue.find(call.tool ?? "", call.operation ?? undefined)?.entry.target ?? "",
  )?.[1];

const isSame = (value: Json | undefined, id: string): boolean =>
  (typeof value === "string" || typeof value === "number") && searchForm(`${value}`) === searchForm(id);

const fieldsHolding = ({ input }: Detail, id: string): string[] =>
  Object.entries(input && typeof input === "object" ? input : {}).flatMap(([name, value]) =>
    isSame(value, id) ? name : [],
  );

/** Only where the catalogue looks for it, or in a field of the same name: customer 1001 is not order 1001. */
const names = (detail: Detail, id: string, field = ""): boolean =>
  [detail.target, ...(detail.lookup ?? [])].some((value) => isSame(value, id)) ||
  fieldsHolding(detail, id).includes(field);

async function actionsNaming(workspace: Workspace, key: Key, id: string, field: string | undefined) {
  const isIndexed = await catchUpIfNear(workspace);
  const mentions = await indexedMentions(workspace, [id], MOST_MENTIONS);
  const store = storeOf(workspace);
  const keys = [...new Set(mentions.flatMap(({ actionKey }) => actionKey ?? []))];
  const elsewhere = await store
    .select({ key: actions.key })
    .from(byKey(actions))
    .where(and(anyOf(actions.key, keys), or(isNull(actions.targetKey), ne(actions.targetKey, key))));
  const wanted = new Set(elsewhere.map((row) => row.key));
  const seqs = mentions.flatMap(({ seq, actionKey }) => (isIn(wanted, actionKey) ? seq : []));
  const naming = new Set<Key>();
  let fieldSeen = field;
  for await (const rows of storedPages(store, seqs.slice(-MOST_READ))) {
    for (const { body, actionKey } of rows) {
      const detail: Detail = JSON.parse(body ?? "{}");
      if (!actionKey || !names(detail, id, field)) continue;
      naming.add(actionKey);
      fieldSeen ??= fieldsHolding(detail, id)[0];
    }
  }
  const isComplete = isIndexed && mentions.length < MOST_MENTIONS && seqs.length <= MOST_READ;
  return { field: fieldSeen, naming: [...naming], isComplete };
}

/** `given` is an id or its alias. */
export async function findTarget(workspace: Workspace, given: string): Promise<Target> {
  const key = keysOf(workspace).id(given);
  const [[row], { catalogue }] = await Promise.all([
    storeOf(workspace)
      .select({ id: actions.target, tool: actions.tool, operation: actions.operation })
      .from(byKey(actions))
      .where(and(eq(actions.targetKey, key), isNotNull(actions.target)))
      .limit(1),
    settingsOf(workspace),
  ]);
  const field = row && targetFieldOf(catalogue, row);
  const id = row?.id ?? (keyInAlias(given) ? null : given);
  if (id === null || markedClasses(id).length > 0)
    return { key, id, field, naming: [], isComplete: true, isOnlyNamed: false };
  const found = await actionsNaming(workspace, key, id, field);
  const isOnlyNamed = !row && found.naming.length > 0;
  return { key, id: row || isOnlyNamed ? id : null, isOnlyNamed, ...found };
}

export interface ConcerningValues {
  forCustomer?: Key;
  aboutKey?: Key;
  namingKeys?: Key[];
  targetIsPartial?: boolean;
}

/** A list's filter, in which a page that has found its target already may give that. */
export type Concerning<Filter = { for_customer?: string }> = Omit<Filter, "about"> & { about?: string | Target };

export async function concerningValues(
  workspace: Workspace,
  { for_customer, about }: Concerning,
): Promise<ConcerningValues> {
  const target = typeof about === "string" ? await findTarget(workspace, about) : about;
  return {
    forCustomer: for_customer === undefined ? undefined : keysOf(workspace).id(for_customer),
    aboutKey: target?.key,
    namingKeys: target?.naming.length ? target.naming : undefined,
    targetIsPartial: target && !target.isComplete,
  };
}

/** A condition on `actions`. */
export function concerns({ forCustomer, aboutKey, namingKeys }: Shape<ConcerningValues>): SQL | undefined {
  const theirs = query
    .select({ key: conversations.key })
    .from(byKey(conversations))
    .where(oneOf(conversations.customerKey, forCustomer));
  const inTheirs = and(isNull(actions.customerKey), sql`${actions.conversationKey} = any(array(${theirs}))`);
  return and(
    forCustomer && or(oneOf(actions.customerKey, forCustomer), inTheirs),
    or(oneOf(actions.targetKey, aboutKey), oneOf(actions.key, namingKeys)),
  );
}
