import { z } from "zod";
import { change } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { moved } from "@/lib/server/platform/versions";
import { applyRequirement, requiresSecondFactor } from "../../access/factor-policy";
import type { Kind } from "../kind";
import { fileRequest } from "../requests";

const Params = z.object({});

export const factorWaiver: Kind<z.output<typeof Params>> = {
  name: "factor_waiver",
  params: Params,
  command: "deedbook second-factor waive",
  verb: "Stop requiring it",
  effect: "A password alone will open this workspace to members who have no second factor.",
  describe: () => ({ facts: [] }),
  carryOut: (confirmer, _, commit) => commit((book) => applyRequirement(book, confirmer, false)),
};

export async function requestWaiver(caller: Caller, reason: string): Promise<{ id: string }> {
  authorize(caller, "workspace:manage");
  return await change(caller, async (book) => {
    if (!(await requiresSecondFactor(book.store))) throw moved({ what: "A second factor is no longer required here." });
    return fileRequest(book, caller, factorWaiver, { summary: "Stop requiring a second factor", params: {}, reason });
  });
}
