import { refresh } from "next/cache";
import type { z } from "zod";
import type { Permission } from "@/lib/domain/permissions";
import { staffNames } from "@/lib/server/features/access/roster";
import { authorize, type PersonCaller } from "@/lib/server/platform/caller";
import { isRefusal, type Refusal, unauthorized } from "@/lib/server/platform/errors";
import { checked } from "@/lib/server/platform/input";
import { moverIn } from "@/lib/server/platform/versions";
import { findCaller } from "./session";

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

async function failureOf(refusal: Refusal, caller: PersonCaller | undefined): Promise<ActionFailure> {
  const { message: error, status, code } = refusal;
  if (!caller || (status !== 404 && status !== 409)) return { error, code };
  const { changed_by: id, changed_at: at } = moverIn(refusal);
  const by = id === caller.id ? "you" : id && (await staffNames(caller.workspace, [id])).get(id);
  return { error, stale: { by, at }, code };
}

const SIGNED_OUT = "You are signed out. Sign in again in another tab, then send this again.";

/**
 * Every server action is made with this. It finds the caller, checks the permission, parses the input, runs, and
 * refreshes the page. A refusal comes back as `{error, code}`, and leaves the page as it is: a fresh one might no
 * longer have the form, or what was typed in it.
 */
export function action<Schema extends z.ZodType, T>(
  permission: Permission,
  schema: Schema,
  run: (caller: PersonCaller, input: z.output<Schema>) => Promise<T>,
  { refreshes = true } = {},
): ServerAction<z.input<Schema>, T> {
  return async (...args) => {
    const caller = await findCaller();
    try {
      if (!caller) throw unauthorized(SIGNED_OUT);
      authorize(caller, permission);
      const input = args.at(-1);
      const data = await run(caller, checked(schema, input instanceof FormData ? fieldsOf(input) : input));
      if (refreshes) refresh();
      return { data };
    } catch (error) {
      if (!isRefusal(error)) throw error;
      return await failureOf(error, caller);
    }
  };
}
