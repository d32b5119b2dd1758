import type { z } from "zod";
import { listed } from "@/lib/domain/words";
import { change } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { Refusal } from "@/lib/server/platform/errors";
import { checked, label } from "@/lib/server/platform/input";
import { applyAccess, editableMember } from "../../access/members";
import { Access, type AccessInput, accessBeyond, exceeds, mergeAccess, namesIn, SomeAccess } from "../../access/rights";
import { memberById } from "../../access/roster";
import type { Kind } from "../kind";
import { fileRequest } from "../requests";

/** What they would gain, and what they would give up for it. */
const Params = SomeAccess.extend({ gives_up: SomeAccess.default({ roles: [], grants: [], groups: [] }) });

export const selfGrant: Kind<z.output<typeof Params>> = {
  name: "self_grant",
  params: Params,
  command: "deedbook user add",
  verb: "Give the access",
  effect: "They keep it until an admin takes it away.",

  describe: () => ({ facts: [] }),

  carryOut(confirmer, { params, requestedBy }, commit) {
    return commit(async (book) => {
      const member = await memberById(book.store, requestedBy);
      if (!member || member.fromSso) {
        throw new Refusal(409, "member_disabled", "The person who asked can no longer be given access here.");
      }
      await applyAccess(book, confirmer, member, accessBeyond(mergeAccess([member, params]), params.gives_up));
    });
  },
};

/** An admin's edit of a member. One that gives the admin anything waits, whole, for a second admin. */
export async function changeAccess(
  caller: Caller,
  input: AccessInput & { email: string; reason?: string; basedOn?: string },
): Promise<"changed" | "requested"> {
  authorize(caller, "workspace:manage");
  const wanted = checked(Access, input);
  return await change(caller, async (book) => {
    const member = await editableMember(book, input.email, input.basedOn);
    if (member.id !== caller.id || !exceeds(wanted, member)) {
      await applyAccess(book, caller, member, wanted);
      return "changed";
    }
    const reason = checked(label("a reason for the admin who confirms this", 500), input.reason);
    const [gains, losses] = [accessBeyond(wanted, member), accessBeyond(member, wanted)];
    const exchange = exceeds(member, wanted) ? `, in place of ${listed(namesIn(losses))}` : "";
    const summary = `Give themselves ${listed(namesIn(gains))}${exchange}`;
    await fileRequest(book, caller, selfGrant, { summary, params: { ...gains, gives_up: losses }, reason });
    return "requested";
  });
}
