import { mkdtemp, rm } from "node:fs/promises";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createWorkspace, findWorkspace } from "@/lib/server/core/workspaces";
import { createKey, revokeCredential } from "@/lib/server/features/access/credentials";
import { addMember } from "@/lib/server/features/access/members";
import { listMembers } from "@/lib/server/features/access/roster";
import { applyCatalogue } from "@/lib/server/features/catalogue/catalogue";
import { type OperatorCaller, operator } from "@/lib/server/platform/caller";
import { listen } from "../serve/http";
import { CATALOGUE, REFUND_SCOPE } from "./catalogue";

const WORKSPACE = "deedbook-drills";

/** Where the drills run: their workspace, and the real API on a port of its own. */
export interface Ground {
  operator: OperatorCaller;
  connection: { url: string; key: string; spoolDir: string };
  close(): Promise<void>;
}

async function admitAdmins(from: OperatorCaller, to: OperatorCaller): Promise<void> {
  const present = new Set((await listMembers(to)).map(({ id }) => id));
  for (const { id, roles, status } of await listMembers(from)) {
    if (roles.includes("admin") && status !== "disabled" && !present.has(id))
      await addMember(to, id, { roles: ["auditor"] });
  }
}

/** The admins of `home`'s workspace may read what the drills record. */
export async function openGround(home: OperatorCaller): Promise<Ground> {
  const caller = operator((await findWorkspace(WORKSPACE)) ?? (await createWorkspace(WORKSPACE)));
  await admitAdmins(home, caller);
  await applyCatalogue(caller, CATALOGUE);
  const { id, key } = await createKey(caller, {
    name: "Drills",
    can: ["gate", "record", "read"],
    scopes: [REFUND_SCOPE],
  });
  const spoolDir = await mkdtemp(join(tmpdir(), "deedbook-drills-"));
  const { server, drain } = await listen("127.0.0.1", 0);
  return {
    operator: caller,
    connection: { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, key, spoolDir },
    async close() {
      await drain();
      await revokeCredential(caller, "key", id);
      await rm(spoolDir, { recursive: true });
    },
  };
}
