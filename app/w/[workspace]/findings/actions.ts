"use server";

import { z } from "zod";
import { action } from "@/app/action";
import { OUTCOMES } from "@/lib/domain/finding-text";
import { toMinor } from "@/lib/domain/money";
import {
  assignFinding,
  closeFindings,
  noteFinding,
  noteSchema,
  resolveFinding,
  sendToFinance,
} from "@/lib/server/features/findings/work";
import { invalid } from "@/lib/server/platform/errors";
import { BasedOn } from "@/lib/server/platform/versions";
import type { Money } from "@/sdk/src/contract";

const Id = z.object({ id: z.string() });
const Closing = z.object({ outcome: z.enum(OUTCOMES, "Choose an outcome."), note: noteSchema });
const Resolving = Closing.extend({
  ...Id.shape,
  ...BasedOn.shape,
  amount: z.string().optional(),
  currency: z.string().default(""),
});

function typedAmount(typed: string, currency: string): Money {
  const minor = toMinor(typed.trim(), currency);
  if (minor === undefined) throw invalid("Give the amount as a plain number, with a point for decimals.");
  return { minor, currency };
}

export const resolve = action("findings:work", Resolving, async (caller, { id, amount, currency, ...closing }) => {
  await resolveFinding(caller, id, {
    ...closing,
    amount: amount === undefined ? undefined : typedAmount(amount, currency),
  });
});

export const closeMany = action(
  "findings:work",
  Closing.extend({ ids: z.array(z.string(), "Select at least one finding.") }),
  (caller, { ids, ...closing }) => closeFindings(caller, ids, closing),
);

export const assign = action(
  "findings:work",
  Id.extend({ ...BasedOn.shape, owner: z.string().optional() }),
  (caller, { id, owner, basedOn }) => assignFinding(caller, id, owner, basedOn),
);

export const addNote = action("findings:work", Id.extend({ note: noteSchema }), (caller, { id, note }) =>
  noteFinding(caller, id, note),
);

export const refer = action("findings:work", Id.extend({ note: noteSchema.optional() }), (caller, { id, note }) =>
  sendToFinance(caller, id, note),
);
