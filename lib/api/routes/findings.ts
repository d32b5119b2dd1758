import { z } from "zod";
import { moneySchema } from "@/lib/domain/event-schema";
import { OUTCOMES } from "@/lib/domain/finding-text";
import { RETRY_GROUPS } from "@/lib/domain/questions";
import { findingFilterSchema } from "@/lib/server/features/findings/filter";
import { getFinding, listFindings } from "@/lib/server/features/findings/list";
import { findingReplySchema, toFindingReply } from "@/lib/server/features/findings/reply";
import { noteSchema, resolveFinding } from "@/lib/server/features/findings/work";
import { rankRetries, rankTools } from "@/lib/server/features/questions/rankings";
import { listQuery, periodSchema } from "@/lib/server/platform/filters";
import { BasedOn } from "@/lib/server/platform/versions";
import type { Page } from "@/sdk/src/contract";
import { type Api, parse, route } from "../http";
import { pageOf } from "../schemas";

const resolutionBody = z.object({
  outcome: z.enum(OUTCOMES),
  note: noteSchema,
  amount: moneySchema.nullish(),
  based_on: BasedOn.shape.basedOn,
});

/** The split by agent version is for the charts. */
const unsplit = (page: Page<{ releases: unknown }>): Page<object> => ({
  ...page,
  items: page.items.map(({ releases: _, ...rank }) => rank),
});

export function register(api: Api): void {
  route(
    api,
    {
      method: "get",
      path: "/findings",
      summary: "Findings, newest first",
      permission: "log:read",
      query: listQuery(findingFilterSchema),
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
      summary:
        "Resolve a finding, or with `based_on` correct its resolution. Only finance resolves a duplicate with an amount.",
      permission: "findings:work",
      body: resolutionBody,
      reply: findingReplySchema,
    },
    async ({ caller, param, body }) => {
      const { amount, based_on: basedOn, ...resolution } = parse(resolutionBody, body);
      return toFindingReply(
        await resolveFinding(caller, param("id"), { ...resolution, basedOn, amount: amount ?? undefined }),
      );
    },
  );

  route(
    api,
    {
      method: "get",
      path: "/stats/tools",
      summary: "Tools by their share of unknown results, worst first",
      permission: "log:read",
      query: listQuery(periodSchema),
      reply: pageOf(
        z.object({ tool: z.string(), operation: z.string().nullable(), attempts: z.int(), unknown: z.int() }),
      ),
    },
    async ({ caller, query }) => unsplit(await rankTools(caller, query, query)),
  );

  route(
    api,
    {
      method: "get",
      path: "/stats/retries",
      summary: "Customers, tenants or agents by their retries, worst first",
      permission: "log:read",
      query: listQuery(periodSchema.extend({ by: z.enum(RETRY_GROUPS).default("customer") })),
      reply: pageOf(z.object({ id: z.string(), retries: z.int() })),
    },
    async ({ caller, query }) => unsplit(await rankRetries(caller, query.by, query, query)),
  );
}
