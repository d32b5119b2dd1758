import { sql } from "@/db/client";
import { listed } from "@/lib/domain/words";
import { authorize, type PersonCaller } from "@/lib/server/platform/caller";
import { Access, type AccessInput, accessBeyond, checked, label, namesIn } from "@/lib/server/platform/input";
import { setAccess } from "../access/members";
import { activeMember } from "../access/roster";
import { requestChange } from "./duties";

/** An admin's edit of a member. What they would give themselves waits for a second admin; the rest holds at once. */
export async function changeAccess(
  caller: PersonCaller,
  input: AccessInput & { email: string; reason?: string },
): Promise<"changed" | "requested"> {
  authorize(caller, "workspace:manage");
  const wanted = checked(Access, input);
  const member = await activeMember(sql(), caller.workspace, input.email);
  const gains = accessBeyond(wanted, member);
  if (member.id !== caller.id || member.fromSso || namesIn(gains).length === 0) {
    await setAccess(caller, input.email, wanted);
    return "changed";
  }
  const reason = checked(label("a reason for the admin who confirms this", 500), input.reason);
  const summary = `Give themselves ${listed(namesIn(gains))}`;
  await requestChange(caller, { kind: "self_grant", summary, params: gains, reason });
  if (namesIn(accessBeyond(member, wanted)).length > 0)
    await setAccess(caller, input.email, accessBeyond(wanted, gains));
  return "requested";
}
