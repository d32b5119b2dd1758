import type { z } from "zod";
import { listConversations, listTraces } from "@/lib/server/features/reads/container-list";
import { listEvents } from "@/lib/server/features/reads/event-list";
import { actionFilterSchema, containerFilterSchema, eventFilterSchema } from "@/lib/server/features/reads/filters";
import { listActionReplies, toTraceReply } from "@/lib/server/features/reads/replies";
import { loadTrace } from "@/lib/server/features/reads/trace";
import type { Caller } from "@/lib/server/platform/caller";
import { notFound } from "@/lib/server/platform/errors";
import type { Paging } from "@/lib/server/platform/paging";
import { type Api, pageQuery, parse, route } from "../http";

export function register(api: Api): void {
  /** A filter that the list does not know is refused: ignoring it would give rows that were not asked for. */
  function list<Filter extends z.ZodObject>(
    path: string,
    summary: string,
    filter: Filter,
    read: (caller: Caller, filter: z.output<Filter>, paging: Paging) => Promise<unknown>,
  ): void {
    const query = pageQuery.extend(filter.shape).strict();
    route(api, { method: "get", path, summary, permission: "log:read", query }, ({ caller, context }) => {
      const given = Object.entries(context.req.queries()).map(([name, all]) => [name, all.length > 1 ? all : all[0]]);
      const params = Object.fromEntries(given);
      return read(caller, parse(filter, params), parse(pageQuery, params));
    });
  }

  list("/actions", "List actions, newest first", actionFilterSchema, listActionReplies);
  list("/traces", "List traces, newest first", containerFilterSchema, listTraces);
  list("/conversations", "List conversations, newest first", containerFilterSchema, listConversations);
  list("/events", "List events by their place in the log", eventFilterSchema, listEvents);

  const summary = "A trace's story, messages, actions and findings, by its id or one of its actions' ids";
  route(api, { method: "get", path: "/traces/:id", summary, permission: "log:read" }, async ({ caller, param }) => {
    const trace = await loadTrace(caller, param("id"));
    if (!trace) throw notFound("trace");
    return toTraceReply(trace);
  });
}
