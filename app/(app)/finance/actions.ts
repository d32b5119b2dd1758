"use server";

import { redirect } from "next/navigation";
import { z } from "zod";
import { action } from "@/app/action";
import { financeLinks } from "@/components/finance/links";
import type { Key } from "@/lib/domain/envelope";
import { amountInCase, recordCorrection } from "@/lib/server/features/finance/cases";
import { confirmClearPairs, confirmPairs, pairByHand } from "@/lib/server/features/finance/pairs";
import { applyRun, discardDraft } from "@/lib/server/features/finance/reconcile";
import { setStripeSecret } from "@/lib/server/features/finance/stripe";
import { resolveFinding } from "@/lib/server/features/findings/work";
import { label } from "@/lib/server/platform/input";
import { LIMITS } from "@/sdk/src/contract";

const Id = z.object({ id: z.string() });

export const apply = action("finance:work", Id, async (caller, { id }) => {
  const run = await applyRun(caller, id);
  if (run.id !== id) redirect(financeLinks.run(run.id));
});

export const discard = action("finance:work", Id, async (caller, { id }) => {
  await discardDraft(caller, id);
  redirect("/finance");
});

const SeenPairs = z
  .array(z.object({ rowId: z.string(), actionKey: z.string().transform((key) => key as Key), further: z.boolean() }))
  .min(1, "Tick at least one pair.")
  .max(LIMITS.pageSize);

export const confirmTicked = action("finance:work", Id.extend({ pairs: SeenPairs }), async (caller, { id, pairs }) => {
  await confirmPairs(caller, id, pairs);
});

export const confirmClear = action("finance:work", Id, async (caller, { id }) => {
  await confirmClearPairs(caller, id);
});

const HandPair = Id.extend({ rowId: z.string(), actionId: label("the action's id", LIMITS.idLength) });

export const pairRow = action("finance:work", HandPair, async (caller, { id, rowId, actionId }) => {
  await pairByHand(caller, id, rowId, actionId);
});

const CaseOutcome = Id.extend({
  outcome: z.enum(["recovered", "recovered_in_part", "written_off", "not_a_fault"], "Choose an outcome."),
  amount: z.string().default(""),
  note: z.string("Write a note, so that the next person knows why."),
});

export const closeCase = action("finance:work", CaseOutcome, async (caller, { id, outcome, amount, note }) => {
  if (outcome !== "recovered_in_part") await resolveFinding(caller, id, { outcome, note });
  else await resolveFinding(caller, id, { outcome: "recovered", note, amount: await amountInCase(caller, id, amount) });
});

const Correction = Id.extend({
  amount: z.string("Give the amount."),
  reference: label("the correction's reference", LIMITS.idLength),
});

export const addCorrection = action("finance:work", Correction, async (caller, { id, amount, reference }) => {
  await recordCorrection(caller, id, await amountInCase(caller, id, amount), reference);
});

export const saveStripeSecret = action(
  "finance:work",
  z.object({ secret: z.string("Paste the signing secret.") }),
  (caller, { secret }) => setStripeSecret(caller, secret),
);

export const turnStripeOff = action("finance:work", z.object({}), (caller) => setStripeSecret(caller, null));
