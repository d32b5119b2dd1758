import { z } from "zod";
import { catalogueJsonSchema, catalogueSchema } from "@/lib/domain/catalogue-schema";
import { applyCatalogue, catalogueInForce } from "@/lib/server/features/catalogue/catalogue";
import { tryCatalogue } from "@/lib/server/features/catalogue/trial";
import { spanSchema } from "@/lib/server/platform/filters";
import { API_PREFIX, type Api, json, parse, route } from "../http";

const version = z.int("must be the version that this replaces, as GET /catalogue gives it").min(0);
const versioned = catalogueSchema.extend({ version });

const trialBody = spanSchema.extend({ items: z.boolean().optional().describe("Give each action's decision too") });

export function register(api: Api): void {
  api.get(`${API_PREFIX}/catalogue.schema.json`, () => json(catalogueJsonSchema()));

  route(
    api,
    {
      method: "get",
      path: "/catalogue",
      summary: "The catalogue in force, with its version",
      permission: "tools:manage",
      reply: versioned,
    },
    async ({ caller }) => {
      const catalogue = await catalogueInForce(caller);
      return { version: catalogue.version, ...catalogue.source };
    },
  );

  route(
    api,
    {
      method: "put",
      path: "/catalogue",
      summary: "Replace the catalogue. `version` names the one that it replaces.",
      permission: "tools:manage",
      body: versioned,
      reply: z.object({
        version: z.int(),
        tools: z.int(),
        changed: z.boolean(),
        classified: z.int(),
        warnings: z.array(z.string()),
      }),
    },
    ({ caller, body }) => {
      const { version: basedOn, ...source } = parse(z.looseObject({ version }), body);
      return applyCatalogue(caller, source, { basedOn });
    },
  );

  route(
    api,
    {
      method: "post",
      path: "/catalogue/trials",
      summary: "What a catalogue would have made of the recorded actions. It stores nothing.",
      permission: "tools:manage",
      body: trialBody.extend({ catalogue: catalogueSchema }),
    },
    ({ caller, body }) => {
      const { catalogue, ...options } = parse(trialBody.extend({ catalogue: z.unknown() }).strict(), body);
      return tryCatalogue(caller, catalogue, options);
    },
  );
}
