import { z } from "zod";
import { EVENT_FIELDS } from "@/lib/domain/event-schema";
import { recordEvents } from "@/lib/server/core/record/record";
import { clientConfig } from "@/lib/server/features/catalogue/catalogue";
import { noteUnread, withExamples } from "@/lib/server/features/import/unread";
import { invalid, Refusal } from "@/lib/server/platform/errors";
import { LIMITS } from "@/sdk/src/contract";
import { isJsonObject } from "@/sdk/src/json";
import { type Api, route } from "../http";
import { clientConfigSchema } from "../schemas";

const event = z.looseObject(EVENT_FIELDS).partial().required({ event_type: true }).meta({ id: "ReportedEvent" });

export function register(api: Api): void {
  route(
    api,
    {
      method: "post",
      path: "/events",
      summary: "Record events. A bad one is rejected by its index, and the rest are kept.",
      permission: "events:record",
      body: z.object({ events: z.array(event).max(LIMITS.batchEvents) }),
      reply: z.object({
        accepted: z.int(),
        duplicates: z.int(),
        rejected: z.array(z.object({ index: z.int(), code: z.string(), message: z.string() })),
      }),
    },
    async ({ caller, body }) => {
      const events = isJsonObject(body) ? body.events : undefined;
      if (!Array.isArray(events)) throw invalid('The body must be {"events": […]}.');
      if (events.length > LIMITS.batchEvents) {
        throw new Refusal(
          413,
          "too_many_events",
          `A batch holds at most 1,000 events, and this one has ${events.length}. Split it.`,
        );
      }
      const reply = await recordEvents(caller, events);
      await noteUnread(caller, "events", withExamples(reply.rejected, events));
      return reply;
    },
  );

  route(
    api,
    {
      method: "get",
      path: "/client-config",
      summary: "The field rules, secret names and digest key with which a client strips secrets",
      permission: "client:configure",
      reply: clientConfigSchema,
    },
    ({ caller }) => clientConfig(caller),
  );
}
