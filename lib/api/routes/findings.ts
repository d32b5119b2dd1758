import { z } from "zod";
import { moneySchema } from "@/lib/domain/event-schema";
import { OUTCOMES } from "@/lib/domain/finding-text";
import { RETRY_GROUPS } from "@/lib/domain/questions";
import { findingFilterSchema, periodSchema } from "@/lib/server/features/findings/filter";
import { getFinding, listFindings } from "@/lib/server/features/findings/list";
import { findingReplySchema, toFindingReply } from "@/lib/server/features/findings/reply";
import { noteSchema, resolveFinding } from "@/lib/server/features/findings/work";
import { rankRetries, rankTools, type Slice } from "@/lib/server/features/questions/rankings";
import type { Page } from "@/sdk/src/contract";
import { type Api, pageQuery, parse, route } from "../http";

const pageOf = (item: z.ZodType) => z.object({ items: z.array(item), next_cursor: z.string().nullable() });

const resolutionBody = z.object({ outcome: z.enum(OUTCOMES), note: noteSchema, amount: moneySchema.nullish() });

/** A ranking has no key to page by, so its cursor is a place in it. */
const rankingQuery = pageQuery.strict().extend({
  ...periodSchema.shape,
  cursor: z
    .string()
    .regex(/^\d{1,9}$/, "is not one that this list gave")
    .optional(),
});

async function rankingPage<Rank>(
  { cursor, limit }: z.infer<typeof rankingQuery>,
  rank: (slice: Slice) => Promise<(Rank & { releases: unknown })[]>,
): Promise<Page<object>> {
  const offset = Number(cursor ?? 0);
  const ranks = await rank({ offset, limit: limit + 1 });
  const items = ranks.slice(0, limit).map(({ releases: _, ...item }) => item);
  return { items, next_cursor: ranks.length > limit ? String(offset + limit) : null };
}

export function register(api: Api): void {
  route(
    api,
    {
      method: "get",
      path: "/findings",
      summary: "Findings, newest first",
      permission: "log:read",
      query: pageQuery.extend(findingFilterSchema.shape).strict(),
      reply: pageOf(findingReplySchema),
    },
    async ({ caller, query }) => {
      const page = await listFindings(caller, query, query);
      return { ...page, items: page.items.map(toFindingReply) };
    },
  );

  route(
    api,
    { method: "get", path: "/findings/:id", summary: "One finding", permission: "log:read", reply: findingReplySchema },
    async ({ caller, param }) => toFindingReply(await getFinding(caller, param("id"))),
  );

  route(
    api,
    {
      method: "post",
      path: "/findings/:id/resolution",
      summary: "Resolve a finding. Only finance resolves a duplicate with an amount.",
      permission: "findings:work",
      body: resolutionBody,
      reply: findingReplySchema,
    },
    async ({ caller, param, body }) => {
      const { amount, ...resolution } = parse(resolutionBody, body);
      return toFindingReply(await resolveFinding(caller, param("id"), { ...resolution, amount: amount ?? undefined }));
    },
  );

  route(
    api,
    {
      method: "get",
      path: "/stats/tools",
      summary: "Tools by their share of unknown results, worst first",
      permission: "log:read",
      query: rankingQuery,
      reply: pageOf(
        z.object({ tool: z.string(), operation: z.string().nullable(), attempts: z.int(), unknown: z.int() }),
      ),
    },
    ({ caller, query }) => rankingPage(query, (slice) => rankTools(caller, query, slice)),
  );

  route(
    api,
    {
      method: "get",
      path: "/stats/retries",
      summary: "Customers, tenants or agents by their retries, worst first",
      permission: "log:read",
      query: rankingQuery.extend({ by: z.enum(RETRY_GROUPS).default("customer") }),
      reply: pageOf(z.object({ id: z.string(), retries: z.int() })),
    },
    ({ caller, query }) => rankingPage(query, (slice) => rankRetries(caller, query.by, query, slice)),
  );
}
