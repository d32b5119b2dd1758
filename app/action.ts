import { refresh } from "next/cache";
import type { z } from "zod";
import type { Permission } from "@/lib/domain/permissions";
import { authorize, type PersonCaller } from "@/lib/server/platform/caller";
import { isRefusal, Refusal } from "@/lib/server/platform/errors";
import { checked } from "@/lib/server/platform/input";
import { findCaller } from "./session";

export type ActionResult<T = unknown> =
  { data: T; error?: undefined; code?: undefined } | { data?: undefined; error: string; code: string };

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

/**
 * Every server action is made with this. It finds the caller, checks the permission, parses the input, runs, and
 * refreshes the page. A refusal comes back as `{error, code}`.
 */
export function action<Schema extends z.ZodType, T>(
  permission: Permission,
  schema: Schema,
  run: (caller: PersonCaller, input: z.output<Schema>) => Promise<T>,
  { refreshes = true } = {},
): ServerAction<z.input<Schema>, T> {
  return async (...args) => {
    try {
      const caller = await findCaller();
      if (!caller) throw new Refusal(401, "unauthorized", "You are signed out. Reload the page to sign in again.");
      authorize(caller, permission);
      const input = args.at(-1);
      const data = await run(caller, checked(schema, input instanceof FormData ? fieldsOf(input) : input));
      if (refreshes) refresh();
      return { data };
    } catch (error) {
      if (!isRefusal(error)) throw error;
      // A conflict means that the page was out of date.
      if (error.status === 409) refresh();
      return { error: error.message, code: error.code };
    }
  };
}
