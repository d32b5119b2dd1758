import { anyOf } from "@/db/queries";
import { conversations } from "@/db/schema/read";
import { byKey, storeOf } from "@/db/store";
import { aliasOf } from "@/lib/domain/envelope";
import { readQuery } from "@/lib/domain/search-query";
import { type Matched, numberIn, searchForm } from "@/lib/domain/search-terms";
import type { Caller } from "@/lib/server/platform/caller";
import { keysOf } from "@/lib/server/platform/keys";
import { detailsOf } from "../proof/staff-events";
import type { LookupItem } from "../search/lookup";
import { findCustomer, findTargetSubject, type Subject } from "./subjects";

// The customers and targets that a search names, and whose pages it should land on.

/** An address that more customers have is the shop's, and a number that more targets end in names none of them. */
const MOST_OF_A_KIND = 3;
const MOST_EVENTS_READ = 20;

const few = (ids: string[]): string[] => (new Set(ids).size > MOST_OF_A_KIND ? [] : [...new Set(ids)]);

async function customersOf({ workspace }: Caller, items: LookupItem[]): Promise<string[]> {
  const keys = items.flatMap(({ conversation_id: id }) => (id === null ? [] : keysOf(workspace).id(id)));
  if (keys.length === 0) return [];
  const rows = await storeOf(workspace)
    .selectDistinct({ key: conversations.customerKey })
    .from(byKey(conversations))
    .where(anyOf(conversations.key, keys));
  return rows.flatMap(({ key }) => (key ? aliasOf(key) : []));
}

/** `items` are what the search found. Whoever is erased has no name, and is not found. */
export async function subjectsFound(caller: Caller, q: string, items: LookupItem[]): Promise<Subject[]> {
  const { forms, narrowed } = readQuery(q.replace(/[\p{Cc}\p{Cs}]/gu, " ").trim());
  const matching = (...fields: Matched[]): LookupItem[] => items.filter(({ matched }) => fields.includes(matched));
  const events = matching("customer_id", "target", "lookup", "input").flatMap(({ seq }) =>
    seq === null ? [] : { seq },
  );
  const details = [...(await detailsOf(caller.workspace, events.slice(0, MOST_EVENTS_READ))).values()];
  const isTyped = (id: string | undefined): id is string =>
    id !== undefined && forms.some((form) => searchForm(form) === searchForm(id));

  const values = details.flatMap(({ target, lookup = [] }) => [target ?? [], lookup].flat());
  const whole = values.filter(isTyped);
  // People say "10492" for `order_10492`.
  const targets = whole.length > 0 ? whole : values.filter((value) => isTyped(numberIn(value)));
  const byAddress = narrowed ? [] : few(await customersOf(caller, matching("contact")));
  const customers = [...forms, ...details.map(({ customer_id }) => customer_id).filter(isTyped), ...byAddress];
  const subjects = await Promise.all([
    ...[...new Set(customers)].map((id) => findCustomer(caller, id)),
    ...few(targets).map((id) => findTargetSubject(caller, id)),
  ]);
  const named = subjects.filter(({ name }) => name !== null);
  return [...new Map(named.map((subject) => [`${subject.what} ${subject.alias}`, subject])).values()];
}
