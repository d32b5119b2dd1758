"use server";

import { z } from "zod";
import { action } from "@/app/action";
import { redirect } from "@/app/redirect";
import { financeLinks } from "@/components/finance/links";
import type { Key } from "@/lib/domain/envelope";
import { LOOSE_PARTS } from "@/lib/domain/matching/loose-ends";
import * as cases from "@/lib/server/features/finance/case-work";
import { CARRIED, closeMonth, reopenMonth } from "@/lib/server/features/finance/close";
import { explainLines } from "@/lib/server/features/finance/explain";
import { nameAccounts } from "@/lib/server/features/finance/journal";
import { forgetMapping } from "@/lib/server/features/finance/mappings";
import * as pairs from "@/lib/server/features/finance/pairs";
import { applyRun, discardDraft } from "@/lib/server/features/finance/reconcile";
import { setStripeSecret } from "@/lib/server/features/finance/stripe";
import { previewTakeBack, takeBackRun } from "@/lib/server/features/finance/take-back";
import { label } from "@/lib/server/platform/input";
import { BasedOn } from "@/lib/server/platform/versions";
import { LIMITS } from "@/sdk/src/contract";

const WORK = "finance:work";
const LOOKS_ONLY = { refreshes: false };

const id = label("the id", LIMITS.idLength);
const note = z
  .string("Write a note, so that the next person knows why.")
  .max(4000, "Keep the note to 4,000 characters.");

const Id = BasedOn.extend({ id });
const WithReason = Id.extend({ reason: note });
const OfRow = { rowId: label("the row", 2 * LIMITS.idLength) };

// Runs

export const apply = action(WORK, Id, async (caller, { id, basedOn }) => {
  const run = await applyRun(caller, id, basedOn);
  // Back must not lead to a dry run that no longer exists.
  if (run.id !== id) redirect(caller, financeLinks.run(run.id), "replace");
});

export const discard = action(WORK, Id, async (caller, { id }) => {
  await discardDraft(caller, id);
  redirect(caller, "/finance", "replace");
});

export const previewRunBack = action(WORK, Id, (caller, { id }) => previewTakeBack(caller, id), LOOKS_ONLY);

export const takeRunBack = action(WORK, WithReason, (caller, { id, ...said }) => takeBackRun(caller, id, said));

export const explain = action(WORK, WithReason.extend({ part: z.enum(LOOSE_PARTS) }), (caller, { id, part, ...said }) =>
  explainLines(caller, id, part, said),
);

export const forgetColumns = action(WORK, WithReason, (caller, { id, ...said }) => forgetMapping(caller, id, said));

// Pairs

const SeenPairs = z
  .array(z.object({ ...OfRow, actionKey: id.transform((key) => key as Key), further: z.boolean() }))
  .min(1, "Tick at least one pair.")
  .max(LIMITS.pageSize);

export const confirmTicked = action(WORK, Id.extend({ pairs: SeenPairs }), async (caller, input) => {
  await pairs.confirmPairs(caller, input.id, input.pairs);
});

const ClearPairs = Id.extend({ except: z.array(OfRow.rowId).max(10_000).optional(), shown: z.int().optional() });

export const confirmClear = action(WORK, ClearPairs, async (caller, { id, ...seen }) => {
  await pairs.confirmClearPairs(caller, id, seen);
});

const HandPair = Id.extend({ ...OfRow, actionId: label("the action's id", LIMITS.idLength) });

export const previewPairRow = action(
  WORK,
  HandPair,
  (caller, { id, rowId, actionId }) => pairs.previewPair(caller, id, rowId, actionId),
  LOOKS_ONLY,
);

export const pairRow = action(WORK, HandPair, async (caller, { id, rowId, actionId, basedOn }) => {
  await pairs.pairByHand(caller, id, rowId, actionId, basedOn);
});

export const previewPairBack = action(
  WORK,
  Id.extend(OfRow),
  (caller, { id, rowId }) => pairs.previewUnpair(caller, id, rowId),
  LOOKS_ONLY,
);

export const takePairBack = action(WORK, WithReason.extend(OfRow), async (caller, { id, rowId, ...said }) => {
  await pairs.unpair(caller, id, rowId, said);
});

// Cases

const CaseOutcome = Id.extend({
  outcome: z.enum(cases.CASE_OUTCOMES, "Choose an outcome."),
  amount: z.string().max(40).optional(),
  note,
});

export const closeCase = action(WORK, CaseOutcome, (caller, { id, note, ...given }) =>
  cases.closeCase(caller, id, { ...given, reason: note }),
);

export const takeOutcomeBack = action(WORK, WithReason, (caller, { id, ...said }) =>
  cases.reopenCase(caller, id, said),
);

const Correction = Id.extend({
  amount: z.string("Give the amount.").max(40),
  reference: label("the correction's reference", LIMITS.idLength),
  day: z.string().max(10).optional(),
});

export const addCorrection = action(WORK, Correction, (caller, { id, ...given }) =>
  cases.recordCorrection(caller, id, given),
);

export const takeCorrectionBack = action(
  WORK,
  WithReason.extend({ actionId: id }),
  (caller, { id, actionId, ...said }) => cases.takeBackCorrection(caller, id, actionId, said),
);

// Months

const SignOff = Id.extend({
  timeZone: label("the time zone").optional(),
  carry: z.array(z.enum(CARRIED)).optional(),
  note: note.optional(),
});

export const signOff = action(WORK, SignOff, async (caller, { id, ...given }) => {
  await closeMonth(caller, id, given);
  redirect(caller, financeLinks.closeReport(id));
});

export const takeCloseBack = action(WORK, WithReason, (caller, { id, ...said }) => reopenMonth(caller, id, said));

const AccountNames = BasedOn.extend({ accounts: z.array(z.string()).max(200), names: z.array(z.string()).max(200) });

export const saveAccountNames = action(WORK, AccountNames, (caller, { accounts, names, basedOn }) =>
  nameAccounts(caller, Object.fromEntries(accounts.map((account, place) => [account, names[place] ?? ""])), basedOn),
);

// Stripe

export const saveStripeSecret = action(
  WORK,
  BasedOn.extend({ secret: z.string("Paste the signing secret.") }),
  (caller, { secret, basedOn }) => setStripeSecret(caller, secret, basedOn),
);

export const turnStripeOff = action(WORK, BasedOn, (caller, { basedOn }) => setStripeSecret(caller, null, basedOn));
