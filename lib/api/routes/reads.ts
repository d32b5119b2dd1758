import type { z } from "zod";
import { listConversations, listTraces } from "@/lib/server/features/reads/container-list";
import { listEvents } from "@/lib/server/features/reads/event-list";
import { actionFilterSchema, containerFilterSchema, eventFilterSchema } from "@/lib/server/features/reads/filters";
import { listActionReplies, toTraceReply } from "@/lib/server/features/reads/replies";
import { loadTrace } from "@/lib/server/features/reads/trace";
import type { Caller } from "@/lib/server/platform/caller";
import { notFound } from "@/lib/server/platform/errors";
import { listQuery } from "@/lib/server/platform/filters";
import { type Api, route } from "../http";

export function register(api: Api): void {
  const list = <Query extends z.ZodObject>(
    path: string,
    summary: string,
    query: Query,
    read: (caller: Caller, filter: z.output<Query>, paging: z.output<Query>) => Promise<unknown>,
  ): void =>
    route(api, { method: "get", path, summary, permission: "log:read", query }, ({ caller, query }) =>
      read(caller, query, query),
    );

  list("/actions", "List actions, newest first", listQuery(actionFilterSchema), listActionReplies);
  list("/traces", "List traces, newest first", listQuery(containerFilterSchema), listTraces);
  list("/conversations", "List conversations, newest first", listQuery(containerFilterSchema), listConversations);
  list("/events", "List events by their place in the log", listQuery(eventFilterSchema), listEvents);

  const summary = "A trace's story, messages, actions and findings, by its id or one of its actions' ids";
  route(api, { method: "get", path: "/traces/:id", summary, permission: "log:read" }, async ({ caller, param }) => {
    const trace = await loadTrace(caller, param("id"));
    if (!trace) throw notFound("trace");
    return toTraceReply(trace);
  });
}
