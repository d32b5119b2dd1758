import { z } from "zod";
import { holdersOf } from "@/lib/domain/permissions";
import { API_PREFIX, type RouteSpec } from "./http";
import { errorSchema } from "./schemas";

type Schema = z.core.JSONSchema.BaseSchema;

const SCHEMAS = "#/components/schemas/";

/** A call that does something is named for that. Any other is named for its method and path. */
const VERBS: Record<string, string> = {
  "post /actions": "proposeAction",
  "post /actions/:id/decision": "decideAction",
  "post /actions/:id/withdrawal": "withdrawApproval",
  "post /actions/:id/attempts": "beginAttempt",
  "post /actions/:id/attempts/:attempt_id/finish": "finishAttempt",
  "post /actions/:id/checks": "reportCheck",
  "post /actions/:id/resolution": "resolveAction",
  "post /actions/:id/reopen": "reopenAction",
  "post /actions/:id/receipt": "issueReceipt",
  "post /events": "recordEvents",
  "post /findings/:id/resolution": "resolveFinding",
  "post /incidents": "openIncident",
  "post /incidents/:id/marks": "markIncident",
  "post /incidents/:id/status": "setIncidentStatus",
  "post /pauses": "pause",
  "delete /pauses/:id": "resume",
};

const capitalized = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

/** `GET /findings/:id` is `getFinding`, and `GET /stats/tools` is `getStatsTools`. */
function operationIdOf({ method, path }: RouteSpec): string {
  const words = path.replace(/s?\/:\w+/g, "").split(/[^a-z\d]+/i);
  return VERBS[`${method} ${path}`] ?? method + words.map(capitalized).join("");
}

/** Gathers the file's schemas. One with an `id` in its metadata keeps that name wherever it is used. */
class Components {
  readonly schemas: Record<string, unknown> = {};

  /** Its unnamed parts that refer to themselves are named after `name`. */
  describe(schema: z.ZodType, name: string): Schema {
    const text = JSON.stringify(z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }))
      .replace(/(?<=["/])__schema(?=\d+")/g, `${name}Part`)
      .replaceAll('"#/$defs/', `"${SCHEMAS}`)
      .replaceAll('"$ref":"#"', `"$ref":"${SCHEMAS}${name}"`);
    const { $schema: _, $defs, ...described }: Schema = JSON.parse(text);
    Object.assign(this.schemas, $defs);
    return described;
  }

  content(schema: z.ZodType, otherwiseNamed: string): object {
    const name = schema.meta()?.id ?? otherwiseNamed;
    const [reference, described] = [{ $ref: SCHEMAS + name }, this.describe(schema, name)];
    if (described.$ref !== reference.$ref) this.schemas[name] = described;
    return { content: { "application/json": { schema: reference } } };
  }
}

function operation(spec: RouteSpec, components: Components): object {
  const { path, summary, permission, query, body, reply } = spec;
  const operationId = operationIdOf(spec);
  const name = capitalized(operationId);
  const { properties = {}, required = [] } = query ? components.describe(query, `${name}Query`) : {};
  return {
    operationId,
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
    requestBody: body && { required: true, ...components.content(body, `${name}Request`) },
    responses: {
      200: { description: "Done", ...components.content(reply ?? z.looseObject({}), `${name}Reply`) },
      default: { description: "Refused. The message says what to do.", ...components.content(errorSchema, "Refusal") },
    },
  };
}

export function describeApi(specs: readonly RouteSpec[]): object {
  const components = new Components();
  const paths: Record<string, Record<string, object>> = {};
  for (const spec of specs) {
    const path = spec.path.replace(/:(\w+)/g, "{$1}");
    paths[path] = { ...paths[path], [spec.method]: operation(spec, components) };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Deedbook", version: "1" },
    servers: [{ url: API_PREFIX }],
    security: [{ bearer: [] }],
    components: { securitySchemes: { bearer: { type: "http", scheme: "bearer" } }, schemas: components.schemas },
    paths,
  };
}
