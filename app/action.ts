import { refresh } from "next/cache";
import type { z } from "zod";
import type { Permission } from "@/lib/domain/permissions";
import { staffNames } from "@/lib/server/features/access/roster";
import type { Visitor } from "@/lib/server/features/access/second-factor";
import { authorize, type PersonCaller } from "@/lib/server/platform/caller";
import { isRefusal, type Refusal } from "@/lib/server/platform/errors";
import { checked } from "@/lib/server/platform/input";
import { moverIn } from "@/lib/server/platform/versions";
import { admittedCaller, admittedVisitor, findCaller } from "./session";

export interface ActionFailure {
  error: string;
  /** Set when the page may be out of date, with who changed it and when, if that is known. */
  stale?: { by?: string; at?: string };
  code: string;
}

export type ActionResult<T = unknown> =
  { data: T; error?: undefined; code?: undefined } | ({ data?: undefined } & ActionFailure);

/** Callable as a form's action, through `useActionState`, or with a plain object. */
export type ServerAction<Input = never, T = unknown> = (
  ...args: [input: Input | FormData] | [previous: unknown, input: Input | FormData]
) => Promise<ActionResult<T>>;

/** An empty field is absent, and a field named `roles[]` is the list `roles`. */
function fieldsOf(form: FormData): Record<string, unknown> {
  return Object.fromEntries(
    [...new Set(form.keys())].map((name) =>
      name.endsWith("[]") ? [name.slice(0, -2), form.getAll(name)] : [name, form.get(name) || undefined],
    ),
  );
}

async function failureOf(refusal: Refusal): Promise<ActionFailure> {
  const { message: error, status, code } = refusal;
  const caller = status === 404 || status === 409 ? await findCaller() : undefined;
  if (!caller) return { error, code };
  const { changed_by: id, changed_at: at } = moverIn(refusal);
  const by = id === caller.id ? "you" : id && (await staffNames(caller.workspace, [id])).get(id);
  return { error, stale: { by, at }, code };
}

/**
 * Parses the input, runs, and refreshes the page. A refusal comes back as `{error, code}`, and leaves the page as it
 * is: a fresh one might no longer have the form, or what was typed in it.
 */
function serverAction<Actor, Schema extends z.ZodType, T>(
  admit: () => Promise<Actor>,
  schema: Schema,
  run: (actor: Actor, input: z.output<Schema>) => Promise<T>,
  { refreshes = true } = {},
): ServerAction<z.input<Schema>, T> {
  return async (...args) => {
    try {
      const actor = await admit();
      const input = args.at(-1);
      const data = await run(actor, checked(schema, input instanceof FormData ? fieldsOf(input) : input));
      if (refreshes) refresh();
      return { data };
    } catch (error) {
      if (!isRefusal(error)) throw error;
      return await failureOf(error);
    }
  };
}

/** Every server action in a workspace is made with this. It finds the caller and checks the permission first. */
export function action<Schema extends z.ZodType, T>(
  permission: Permission,
  schema: Schema,
  run: (caller: PersonCaller, input: z.output<Schema>) => Promise<T>,
  options?: { refreshes?: boolean },
): ServerAction<z.input<Schema>, T> {
  async function admit(): Promise<PersonCaller> {
    const caller = await admittedCaller();
    authorize(caller, permission);
    return caller;
  }
  return serverAction(admit, schema, run, options);
}

/** A server action on the signed-in person's own account. It needs no role, and no workspace that is open. */
export function accountAction<Schema extends z.ZodType, T>(
  schema: Schema,
  run: (visitor: Visitor, input: z.output<Schema>) => Promise<T>,
  options?: { refreshes?: boolean },
): ServerAction<z.input<Schema>, T> {
  return serverAction(admittedVisitor, schema, run, options);
}
