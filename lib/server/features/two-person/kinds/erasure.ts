import { z } from "zod";
import type { Key } from "@/lib/domain/envelope";
import { erasureInWords, leftInWords, WHAT_STAYS } from "@/lib/domain/erasure";
import { plural } from "@/lib/domain/words";
import type { Caller } from "@/lib/server/platform/caller";
import { Refusal } from "@/lib/server/platform/errors";
import { runErasure } from "../../privacy/erase";
import { REACHES } from "../../privacy/plan";
import { type ErasureInput, previewErasure } from "../../privacy/preview";
import { checkedWho, customerIds } from "../../privacy/subject";
import { checkedReason } from "../../proof/reason";
import type { Kind } from "../kind";
import { requestChange } from "../requests";

const Params = z.object({
  reach: z.enum(REACHES).nullable(),
  customers: z.array(z.custom<Key>()),
  counts: z.object({ details: z.number(), evidence: z.number() }),
  other_customers: z.number(),
  staying: z.number().default(0),
});

export const erasure: Kind<z.output<typeof Params>> = {
  name: "erasure",
  params: Params,
  command: "deedbook erase",
  verb: "Erase for good",
  effect: "It cannot be undone, even from a backup. What has come for the same person since the request goes too.",

  async describe({ workspace }, { customers, counts, other_customers: others, staying }, who) {
    const goes = `The detail of ${plural(counts.details, "event")}, and the evidence of ${plural(counts.evidence, "event")}`;
    const partly = `${plural(others, "customer")} who ${others === 1 ? "is" : "are"} not erased whole`;
    return {
      facts: [
        { label: "Who", text: who },
        { label: "Customer", text: (await customerIds(workspace, customers)).join(", ") },
        { label: "What goes", text: goes },
        { label: "What stays", text: WHAT_STAYS },
        { label: "Also left", text: leftInWords(staying) },
      ],
      warning: others > 0 ? `It also removes text from the records of ${partly}.` : undefined,
    };
  },

  async carryOut(confirmer, { params, requestedBy, who = "", reason }, commit) {
    const request = { by: requestedBy, customerKeys: params.customers, others: params.other_customers };
    return {
      erasure_id: await runErasure(confirmer, { who, reach: params.reach ?? undefined, reason }, commit, request),
    };
  },
};

export async function requestErasure(
  caller: Caller,
  input: ErasureInput & { reason: string },
): Promise<{ id: string }> {
  const reason = checkedReason(input.reason);
  const { obstacle, counts, other_customers, matched, customer_keys, staying } = await previewErasure(caller, input);
  if (obstacle) throw new Refusal(409, obstacle.code, obstacle.message);
  const params = {
    reach: input.reach ?? null,
    customers: customer_keys,
    counts,
    other_customers: matched === "conversation" ? 0 : other_customers.count,
    staying: staying.events,
  };
  const summary = `Erase ${erasureInWords(counts)}`;
  return requestChange(caller, erasure, { summary, params, reason, who: checkedWho(input.who) });
}
