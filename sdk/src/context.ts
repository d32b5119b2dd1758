import { AsyncLocalStorage } from "node:async_hooks";
import type { CommonFields } from "./contract";
import { randomId } from "./ids";
import { isJsonObject, parseStructure } from "./json";

const FIELDS = [
  "conversation_id",
  "trace_id",
  "run_id",
  "job_id",
  "tenant_id",
  "customer_id",
  "on_behalf_of",
  "actor",
  "agent",
  "scopes",
] as const;

/** The ids and the authority that every call and message inside a `withContext` is recorded with. */
export type Context = Pick<CommonFields, (typeof FIELDS)[number]>;

/** Those of `fields` that make up a context. */
export const contextIn = (fields: Context): Context => Object.fromEntries(FIELDS.map((name) => [name, fields[name]]));

interface Scope {
  context: Context;
  /** Nobody named the trace, so an adapter may put a steadier id in its place. */
  traceIsRandom: boolean;
}

// One store for the process, even if both the ESM and the CommonJS build are loaded.
const STORE = Symbol.for("deedbook.context");
const shared = globalThis as { [STORE]?: AsyncLocalStorage<Scope> };
shared[STORE] ??= new AsyncLocalStorage();
const storage = shared[STORE];

export const currentContext = (): Context => storage.getStore()?.context ?? {};

function nest<Fields extends Context>(fields: Fields): Scope & { context: Fields } {
  const outer = storage.getStore();
  const given = Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Fields;
  const context = { ...outer?.context, ...given };
  const held = outer?.context.scopes;
  if (held && given.scopes) context.scopes = given.scopes.filter((scope) => held.includes(scope));
  if (given.trace_id) return { context, traceIsRandom: false };

  const outerConversation = outer?.context.conversation_id ?? context.conversation_id;
  if (outer && outerConversation === context.conversation_id) return { context, traceIsRandom: outer.traceIsRandom };
  return { context: { ...context, trace_id: randomId("tr") }, traceIsRandom: true };
}

/** `fields` over the current context. Scopes only ever narrow, and there is always a trace. */
export const inContext = <Fields extends Context>(fields: Fields): Fields & Context => nest(fields).context;

/** Runs `work`, and all that it awaits or starts, with these ids. With no `trace_id` around, it starts a trace. */
export function withContext<Result>(context: Context, work: () => Result): Result {
  return storage.run(nest(context), work);
}

/** The trace that the application named, as opposed to one made up for want of a name. */
export function namedTrace(): string | undefined {
  const scope = storage.getStore();
  return scope?.traceIsRandom ? undefined : scope?.context.trace_id;
}

/** The current context as one short URL-safe string, for a queue message, a header or a webhook's metadata. */
export function carry(): string {
  return Buffer.from(JSON.stringify(currentContext())).toString("base64url");
}

/** Runs `work` in the context that `carry` packed. `extra` adds what only this side knows, such as the `job_id`. */
export function withCarrier<Result>(carrier: string, work: () => Result, extra: Context = {}): Result {
  const packed = parseStructure(Buffer.from(carrier, "base64url").toString());
  if (!isJsonObject(packed)) throw new TypeError("This is not a carrier. Pass the string that carry() returned.");
  return withContext(contextIn(packed), () => withContext(extra, work));
}
