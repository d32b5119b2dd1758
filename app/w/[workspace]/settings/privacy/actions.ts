"use server";

import { z } from "zod";
import { action } from "@/app/action";
import { redirect } from "@/app/redirect";
import { certificateLink } from "@/components/proof/links";
import { placeHold } from "@/lib/server/features/privacy/holds";
import { REACHES } from "@/lib/server/features/privacy/plan";
import { previewErasure } from "@/lib/server/features/privacy/preview";
import { confirmChange, declineChange } from "@/lib/server/features/two-person/decide";
import { requestErasure } from "@/lib/server/features/two-person/kinds/erasure";
import { requestRelease } from "@/lib/server/features/two-person/kinds/hold-release";
import { setRetention } from "@/lib/server/features/two-person/kinds/retention";
import { BasedOn } from "@/lib/server/platform/versions";

const reason = z.string().default("");
const days = z.coerce.number().nullable().default(null);
const Who = z.object({ who: z.string().default(""), reach: z.enum(REACHES).optional() });
const OnTrace = z.object({ trace: z.string(), reason });

export const previewWho = action(
  "privacy:manage",
  Who,
  async (caller, input) => ({ ...input, preview: await previewErasure(caller, input) }),
  {
    refreshes: false,
  },
);

export const askToErase = action("privacy:manage", Who.extend({ reason }), requestErasure);

export const savePeriods = action(
  "privacy:manage",
  BasedOn.extend({ evidence_days: days, detail_days: days, reason }),
  (caller, { reason, basedOn, ...to }) => setRetention(caller, to, reason, basedOn),
);

export const holdTrace = action("privacy:manage", OnTrace, (caller, { trace, reason }) =>
  placeHold(caller, trace, reason),
);

export const askToRelease = action("privacy:manage", OnTrace, (caller, { trace, reason }) =>
  requestRelease(caller, trace, reason),
);

export const confirmRequest = action(
  "changes:confirm",
  z.object({ id: z.string(), who: z.string().optional() }),
  async (caller, { id, who }) => {
    const { erasure_id } = await confirmChange(caller, id, who);
    if (erasure_id) redirect(caller, certificateLink(erasure_id));
  },
);

export const declineRequest = action(
  "changes:confirm",
  z.object({ id: z.string(), reason }),
  (caller, { id, reason }) => declineChange(caller, id, reason),
);
