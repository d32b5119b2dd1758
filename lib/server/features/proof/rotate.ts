import { listWorkspaces } from "@/lib/server/core/workspaces";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { operator } from "@/lib/server/platform/caller";
import { Refusal } from "@/lib/server/platform/errors";
import { addKeys, publicKeys } from "@/lib/server/platform/keyring";
import { staffEnvelopes } from "./staff-events";

/** Makes new evidence and signing keys current, and logs it in every workspace. The old keys stay, to open what is old. */
export async function rotateKeys(reason?: string): Promise<{ public_key: string; generation: number }> {
  const workspaces = await listWorkspaces();
  for (const workspace of workspaces) {
    const last = (await staffEnvelopes(workspace, ["keyring.rotated"])).at(-1)?.data?.public_key;
    if (typeof last !== "string" || publicKeys().includes(last)) continue;
    // Evidence names its key by its place in the list, so two nodes must never grow different lists.
    throw new Refusal(409, "keyring_stale", "The keys were rotated on another node. Copy its keyring.json here first.");
  }
  const generation = addKeys().signing.length;
  const data = { public_key: publicKeys().at(-1) ?? "", generation };
  for (const workspace of workspaces) {
    const caller = operator(workspace);
    await change(caller, (book) => book.append(staffEvent(caller, "keyring.rotated", { data }, { reason })));
  }
  return data;
}
