import { z } from "zod";
import { EVENT_FIELDS } from "@/lib/domain/event-schema";
import {
  begin,
  check,
  decide,
  finish,
  getAction,
  propose,
  receipt,
  reopen,
  resolve,
  withdraw,
} from "@/lib/server/core/gate";
import { BODIES, type BodyShape } from "@/lib/server/core/gate/calls";
import { decisionSchema, OutcomeSeen } from "@/lib/server/core/gate/people";
import { stopping } from "@/lib/server/platform/stopping";
import { LIMITS } from "@/sdk/src/contract";
import { type Api, type ApiRequest, parse, type RouteSpec, route } from "../http";
import { actionSchema } from "../schemas";

const bodyOf = ({ required, optional }: BodyShape): z.ZodObject =>
  z.object(
    Object.fromEntries([
      ...required.map((name) => [name, EVENT_FIELDS[name]]),
      ...optional.map((name) => [name, EVENT_FIELDS[name].optional()]),
    ]),
  );

const grantSchema = z
  .object({
    attempt_id: z.string(),
    idempotency_key: z.string(),
    lease_expires_at: z.string(),
    metadata: z.object({ trace_id: z.string(), action_id: z.string() }),
  })
  .meta({ id: "Grant" });

const withdrawalSchema = z.object({ reason: z.string().max(4000).optional() });

/** For the calls whose every success is a ruling of the gate. */
const RULED = { keyCheckedOnCommit: true };

export function register(api: Api): void {
  function post(
    path: string,
    summary: string,
    rest: Partial<RouteSpec>,
    handler: (request: ApiRequest<unknown>) => Promise<unknown>,
  ): void {
    const usual = { permission: "gate:use", reply: actionSchema } as const;
    route(api, { method: "post", path: `/actions${path}`, summary, ...usual, ...rest }, handler);
  }

  post("", "Propose an action", { ...RULED, body: bodyOf(BODIES.propose) }, ({ caller, body }) =>
    propose(caller, body),
  );

  route(
    api,
    {
      method: "get",
      path: "/actions/:id",
      summary: `Get an action, waiting up to ${LIMITS.maxWaitSeconds} seconds while it awaits approval`,
      permission: "gate:watch",
      query: z.object({ wait: z.coerce.number().min(0).default(0) }),
      reply: actionSchema,
    },
    ({ caller, param, query: { wait }, context }) =>
      getAction(caller, param("id"), {
        waitSeconds: Math.min(wait, LIMITS.maxWaitSeconds),
        signals: wait > 0 ? [stopping(), context.req.raw.signal] : [],
      }),
  );

  post(
    "/:id/decision",
    "Approve or deny",
    { permission: "approvals:decide", body: decisionSchema },
    ({ caller, param, body }) => decide(caller, param("id"), body),
  );
  post(
    "/:id/withdrawal",
    "Withdraw your approval",
    { permission: "approvals:decide", body: withdrawalSchema },
    ({ caller, param, body }) => withdraw(caller, param("id"), parse(withdrawalSchema, body).reason),
  );
  post(
    "/:id/attempts",
    "Begin an attempt",
    { ...RULED, body: bodyOf(BODIES.begin), reply: grantSchema },
    ({ caller, param, body }) => begin(caller, param("id"), body),
  );
  post(
    "/:id/attempts/:attempt_id/finish",
    "Report how an attempt ended",
    { ...RULED, body: bodyOf(BODIES.finish) },
    ({ caller, param, body }) => finish(caller, param("id"), param("attempt_id"), body),
  );
  post("/:id/checks", "Report a status check", { ...RULED, body: bodyOf(BODIES.check) }, ({ caller, param, body }) =>
    check(caller, param("id"), body),
  );
  post(
    "/:id/resolution",
    "Resolve an unknown outcome, or correct a resolution",
    { permission: "actions:resolve", body: bodyOf(BODIES.resolve).extend(OutcomeSeen.shape) },
    ({ caller, param, body }) => resolve(caller, param("id"), body),
  );
  post(
    "/:id/reopen",
    "Ask again about an expired or stopped action",
    { permission: "actions:reopen" },
    ({ caller, param }) => reopen(caller, param("id")),
  );
  post(
    "/:id/receipt",
    "Get the words that may be said to the customer",
    { ...RULED, reply: z.object({ text: z.string(), external_reference: z.string().nullable() }) },
    ({ caller, param }) => receipt(caller, param("id")),
  );
}
