import { z } from "zod";
import { lookupPage } from "@/lib/server/features/search/lookup";
import { pagingSchema } from "@/lib/server/platform/paging";
import { type Api, route } from "../http";

const id = z.string().nullable();

export function register(api: Api): void {
  route(
    api,
    {
      method: "get",
      path: "/lookup",
      summary: "Find any id, an order number, an e-mail address or words from a message",
      permission: "log:read",
      query: z.object({ q: z.string(), cursor: z.string().optional(), limit: pagingSchema.shape.limit }),
      reply: z.object({
        items: z.array(z.looseObject({ matched: z.string(), conversation_id: id, trace_id: id, action_id: id })),
        next_cursor: z.string().nullable(),
      }),
    },
    ({ caller, query }) => lookupPage(caller, query.q, query.limit, query.cursor),
  );
}
