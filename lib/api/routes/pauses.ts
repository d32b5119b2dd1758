import { z } from "zod";
import { listPauses, PauseReply, PauseRequest, pause, resume } from "@/lib/server/features/pauses/pauses";
import { type Api, route } from "../http";

export function register(api: Api): void {
  route(
    api,
    {
      method: "post",
      path: "/pauses",
      summary: "Hold every change that matches. With nothing but a reason, it holds them all",
      permission: "tools:pause",
      body: PauseRequest,
      reply: PauseReply,
    },
    ({ caller, body }) => pause(caller, body),
  );
  route(
    api,
    {
      method: "get",
      path: "/pauses",
      summary: "List the pauses in force, the newest first",
      permission: "log:read",
      reply: z.object({ items: z.array(PauseReply), next_cursor: z.null() }),
    },
    async ({ caller }) => ({ items: await listPauses(caller), next_cursor: null }),
  );
  route(
    api,
    {
      method: "delete",
      path: "/pauses/:id",
      summary: "Resume. If a limit tripped the pause, its count starts again",
      permission: "tools:pause",
      query: z.object({ reason: z.string().max(4000).optional() }),
      reply: PauseReply,
    },
    ({ caller, param, query }) => resume(caller, param("id"), query.reason),
  );
}
