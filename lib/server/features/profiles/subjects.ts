import { aliasOf } from "@/lib/domain/envelope";
import { type Named, named, targetNoun } from "@/lib/domain/named";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { keysOf } from "@/lib/server/platform/keys";
import { customerIds } from "../privacy/subject";
import { type Concerning, findTarget } from "../search/concerning";

/** A customer or a target. Its name is null if it is erased, and also if nothing is known of it. */
export interface Subject extends Named {
  what: "customer" | "target";
  /** "Customer", "Order" */
  noun: string;
  /** What goes in its address. A value that no action has as its target is known by itself alone. */
  address: string;
  filter: Concerning;
}

export async function findCustomer(caller: Caller, id: string): Promise<Subject> {
  authorize(caller, "log:read");
  const key = keysOf(caller.workspace).id(id);
  const alias = aliasOf(key);
  const [shown = alias] = await customerIds(caller.workspace, [key]);
  const name = named(shown === alias ? null : shown, key);
  return { ...name, what: "customer", noun: "Customer", address: alias, filter: { for_customer: alias } };
}

export async function findTargetSubject(caller: Caller, id: string): Promise<Subject> {
  authorize(caller, "log:read");
  const about = await findTarget(caller.workspace, id);
  const name = named(about.id, about.key);
  const address = about.isOnlyNamed ? id : name.alias;
  return { ...name, what: "target", noun: targetNoun(about.field), address, filter: { about } };
}

/** What to call the customer and the target that a list is narrowed to, by the value that its address has for each. */
export async function namesInFilter(caller: Caller, filter: Record<string, unknown>): Promise<Record<string, string>> {
  const names: Record<string, string> = {};
  for (const [given, find] of [
    [filter.for_customer, findCustomer],
    [filter.about, findTargetSubject],
  ] as const) {
    if (typeof given === "string") names[given] = (await find(caller, given)).name ?? given;
  }
  return names;
}
