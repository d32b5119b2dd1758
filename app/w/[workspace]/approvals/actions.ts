"use server";

import { z } from "zod";
import { action } from "@/app/action";
import { decide, reopen, resolve, withdraw } from "@/lib/server/core/gate";
import { decisionSchema, denyAll, previewEdit } from "@/lib/server/core/gate/people";
import { uncoverField } from "@/lib/server/features/approvals/card";
import { INBOX_LIMIT } from "@/lib/server/features/approvals/inbox";
import { refuseIfMasked } from "@/lib/server/features/approvals/reason";
import { BasedOn } from "@/lib/server/platform/versions";
import { DENIAL_CATEGORIES, type JsonObject, RESOLUTIONS } from "@/sdk/src/contract";

const anAction = z.object({ id: z.string() });
const reason = z.string("Give a reason.").trim().min(1, "Give a reason.");
/** The author of a denial has read its reason as the agent will get it. */
const masking_seen = z.string().optional();

// The inbox moves to the next request itself, which renders the page again.
export const decideRequest = action(
  "approvals:decide",
  anAction.extend({ ...decisionSchema.shape, masking_seen }),
  async (caller, { id, masking_seen: warned, ...decision }) => {
    if (decision.decision === "denied" && !warned) refuseIfMasked(decision.reason ?? "");
    // A form sends nothing for an empty list, and the card did show that nothing held it.
    const { action_id, state, approvals } = await decide(caller, id, {
      ...decision,
      seen_limits: decision.seen_limits ?? [],
    });
    return { id: action_id, state, missing: approvals.needed - approvals.given };
  },
  { refreshes: false },
);

export const previewRequestEdit = action(
  "approvals:decide",
  anAction.extend({ edits: decisionSchema.shape.edits.unwrap().unwrap() }),
  (caller, { id, edits }) => previewEdit(caller, id, edits as JsonObject),
  { refreshes: false },
);

export const denyRequests = action(
  "approvals:decide",
  z.object({
    ids: z.array(z.string()).min(1).max(INBOX_LIMIT),
    reason_category: z.enum(DENIAL_CATEGORIES),
    reason,
    masking_seen,
  }),
  (caller, { ids, masking_seen: warned, ...denial }) => {
    if (!warned) refuseIfMasked(denial.reason);
    return denyAll(caller, ids, denial);
  },
);

export const withdrawApproval = action("approvals:decide", anAction, async (caller, { id }) => {
  await withdraw(caller, id);
});

export const reopenRequest = action("actions:reopen", anAction, async (caller, { id }) => {
  await reopen(caller, id);
});

export const uncover = action(
  "approvals:decide",
  anAction.extend({ place: z.array(z.int().min(0)) }),
  (caller, { id, place }) => uncoverField(caller, id, place),
  { refreshes: false },
);

export const resolveUnknown = action(
  "actions:resolve",
  anAction.extend({
    ...BasedOn.shape,
    resolution: z.enum(RESOLUTIONS, "Say whether it happened."),
    reason,
    external_reference: z.string().trim().optional(),
  }),
  async (caller, { id, basedOn, ...resolution }) => {
    await resolve(caller, id, { ...resolution, based_on: basedOn });
  },
);
