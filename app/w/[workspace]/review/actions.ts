"use server";

import { z } from "zod";
import { action } from "@/app/action";
import { redirect } from "@/app/redirect";
import { REVIEW_VERDICTS } from "@/lib/domain/review";
import { withQuery } from "@/lib/links";
import { noteSchema } from "@/lib/server/features/findings/work";
import { reviewTrace } from "@/lib/server/features/review/verdicts";
import { BasedOn } from "@/lib/server/platform/versions";

const Verdict = BasedOn.extend({
  id: z.string(),
  verdict: z.enum(REVIEW_VERDICTS),
  note: noteSchema.optional(),
  next: z.string().optional(),
});

export const giveVerdict = action("traces:review", Verdict, async (caller, { id, verdict, note, next, basedOn }) => {
  await reviewTrace(caller, id, verdict, note, basedOn);
  redirect(caller, withQuery("/review", { action: next, last: id, was: verdict }));
});

export const flagTrace = action(
  "traces:review",
  Verdict.extend({ verdict: z.enum(["wrong", "fine"]), note: noteSchema }),
  (caller, { id, verdict, note, basedOn }) => reviewTrace(caller, id, verdict, note, basedOn),
);
