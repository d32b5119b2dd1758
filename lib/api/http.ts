import type { HttpBindings } from "@hono/node-server";
import type { Context, Hono } from "hono";
import type { z } from "zod";
import type { Permission } from "@/lib/domain/permissions";
import { asOutage } from "@/lib/server/core/write/failures";
import { authenticate, authenticatingOnCommit } from "@/lib/server/features/access/authenticate";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { invalid, isRefusal, Refusal } from "@/lib/server/platform/errors";
import { paramsOf } from "@/lib/server/platform/filters";
import { logger } from "@/lib/server/platform/logger";
import type { Json } from "@/sdk/src/contract";
import { payerOf } from "./admission";
import { jsonOf } from "./body";

export type ApiContext = Context<{ Bindings: HttpBindings }>;

/** `specs` is what `route` has added, which is all that openapi.json describes. */
export type Api = Hono<{ Bindings: HttpBindings }> & { specs: RouteSpec[] };

export const API_PREFIX = "/api/v1";

export interface RouteSpec<Query extends z.ZodObject = z.ZodObject> {
  method: "get" | "post" | "put" | "delete";
  /** Under /api/v1, with parameters as `:id`. */
  path: string;
  summary: string;
  permission: Permission;
  /** Only for a handler that ends in a ruling of the gate. See `authenticatingOnCommit`. */
  keyCheckedOnCommit?: boolean;
  /** Parsed before the handler runs. */
  query?: Query;
  /** These two only describe: the server layer validates the body, for every interface alike. */
  body?: z.ZodType;
  reply?: z.ZodType;
}

export interface ApiRequest<Query> {
  caller: Caller;
  param(name: string): string;
  query: Query;
  body: Json;
  context: ApiContext;
}

const bearerOf = (context: ApiContext): string | undefined =>
  /^Bearer +(\S+)/i.exec(context.env.incoming.headers.authorization ?? "")?.[1];

export const callerOf = (context: ApiContext): Promise<Caller> => authenticate(bearerOf(context));

/** Parses, or refuses with a message that names each field at fault. */
export function parse<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const { data, error } = schema.safeParse(value);
  if (error)
    throw invalid(error.issues.map(({ path, message }) => `${path.join(".") || "body"}: ${message}`).join("; "));
  return data;
}

/** Adds a route that authenticates and authorizes before it reads the body, and answers with the handler's JSON. */
export function route<Query extends z.ZodObject>(
  api: Api,
  spec: RouteSpec<Query>,
  handler: (request: ApiRequest<z.output<Query>>) => Promise<unknown>,
): void {
  api.specs.push(spec);
  async function answer(context: ApiContext, caller: Caller): Promise<Response> {
    authorize(caller, spec.permission);
    if (context.req.url.includes("%00")) throw invalid("The address holds a NUL character.");
    const query = (
      spec.query ? parse(spec.query, paramsOf(new URL(context.req.url).searchParams)) : {}
    ) as z.output<Query>;
    const body =
      spec.method === "post" || spec.method === "put"
        ? await jsonOf(context.env.incoming, payerOf(caller, spec.keyCheckedOnCommit ? "gate" : "other"))
        : null;
    const param = (name: string): string => context.req.param(name) ?? "";
    return json(await handler({ caller, param, query, body, context }));
  }
  api.on(spec.method, API_PREFIX + spec.path, async (context) =>
    spec.keyCheckedOnCommit
      ? authenticatingOnCommit(bearerOf(context), (caller) => answer(context, caller))
      : answer(context, await callerOf(context)),
  );
}

const JSON_HEADERS = {
  "content-type": "application/json",
  "cache-control": "no-store",
  "x-content-type-options": "nosniff",
};

export const json = (value: unknown, status = 200, headers?: Record<string, string>): Response =>
  new Response(JSON.stringify(value), { status, headers: { ...JSON_HEADERS, ...headers } });

/** What to tell a client of any error. An unexpected one is logged, and its text withheld. */
export function publicError(error: unknown): Pick<Refusal, "code" | "message" | "extra"> & { status: number } {
  const refusal = isRefusal(error) ? error : asOutage(error);
  if (refusal) return refusal;
  logger.error({ err: error }, "a request failed");
  return { status: 500, code: "internal_error", message: "Something went wrong on the server. Its log has the cause." };
}

export function errorResponse(error: unknown): Response {
  const { status, code, message, extra } = publicError(error);
  const headers: Record<string, string> = {};
  if (status === 503 || status === 429) headers["retry-after"] = "1";
  if (status === 401) headers["www-authenticate"] = "Bearer";
  return json({ error: { code, message, ...extra } }, status, headers);
}

export const noSuchRoute = (): Refusal =>
  new Refusal(404, "no_such_route", `There is no such call. ${API_PREFIX}/openapi.json lists them all.`);
