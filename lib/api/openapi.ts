import { z } from "zod";
import { holdersOf } from "@/lib/domain/permissions";
import { API_PREFIX, type RouteSpec } from "./http";

const schemaOf = (schema: z.ZodType): z.core.JSONSchema.BaseSchema => {
  const { $schema: _, ...described } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  return described;
};

const content = (schema: z.ZodType): object => ({ content: { "application/json": { schema: schemaOf(schema) } } });

const errorReply = z.object({ error: z.looseObject({ code: z.string(), message: z.string() }) });

function operation({ path, summary, permission, query, body, reply }: RouteSpec): object {
  const { properties = {}, required = [] } = query ? schemaOf(query) : {};
  return {
    summary,
    description: `Needs one of: ${holdersOf(permission).join(", ")}.`,
    parameters: [
      ...[...path.matchAll(/:(\w+)/g)].map(([, name]) => ({
        name,
        in: "path",
        required: true,
        schema: { type: "string" },
      })),
      ...Object.entries(properties).map(([name, schema]) => ({
        name,
        in: "query",
        required: required.includes(name),
        schema,
      })),
    ],
    requestBody: body && { required: true, ...content(body) },
    responses: {
      200: { description: "Done", ...content(reply ?? z.looseObject({})) },
      default: { description: "Refused. The message says what to do.", ...content(errorReply) },
    },
  };
}

export function describeApi(specs: readonly RouteSpec[]): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const spec of specs) {
    const path = spec.path.replace(/:(\w+)/g, "{$1}");
    paths[path] = { ...paths[path], [spec.method]: operation(spec) };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Deedbook", version: "1" },
    servers: [{ url: API_PREFIX }],
    security: [{ bearer: [] }],
    components: { securitySchemes: { bearer: { type: "http", scheme: "bearer" } } },
    paths,
  };
}
