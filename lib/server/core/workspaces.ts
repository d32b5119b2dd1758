import { randomUUID } from "node:crypto";
import { eq } from "drizzle-orm";
import { logHeads } from "@/db/schema/log";
import { WORKSPACE, workspaces } from "@/db/schema/workspaces";
import { everyWorkspace, installStore, inTransaction } from "@/db/store";
import { operator, type Workspace } from "@/lib/server/platform/caller";
import { invalid, Refusal } from "@/lib/server/platform/errors";
import { change, staffEvent } from "./write/change";

const DEFAULT_WORKSPACE = "default";

export async function listWorkspaces(): Promise<Workspace[]> {
  return installStore().select(WORKSPACE).from(workspaces).orderBy(workspaces.id);
}

export async function findWorkspace(name: string): Promise<Workspace | undefined> {
  const [workspace] = await installStore().select(WORKSPACE).from(workspaces).where(eq(workspaces.name, name));
  return workspace;
}

async function insertWorkspace(name: string, sample: boolean): Promise<Workspace | undefined> {
  const workspace = await inTransaction(undefined, async (store) => {
    const [made] = await store
      .insert(workspaces)
      .values({ name, logId: randomUUID(), sample })
      .onConflictDoNothing({ target: workspaces.name })
      .returning(WORKSPACE);
    if (made) await store.insert(everyWorkspace(logHeads)).values({ workspaceId: made.id, frontier: Buffer.alloc(0) });
    return made;
  });
  if (!workspace) return undefined;
  const caller = operator(workspace, "system");
  await change(caller, (book) => book.append(staffEvent(caller, "workspace.created", { data: { name } })));
  return workspace;
}

export async function createWorkspace(name: string, { sample = false } = {}): Promise<Workspace> {
  if (!/^[a-z0-9][\w-]{0,62}$/i.test(name)) {
    throw invalid(
      "A workspace's name is 1 to 63 letters, digits, hyphens or underscores, starting with a letter or digit.",
    );
  }
  const workspace = await insertWorkspace(name, sample);
  if (!workspace) throw new Refusal(409, "workspace_exists", `There is already a workspace named "${name}".`);
  return workspace;
}

export async function ensureDefaultWorkspace(): Promise<Workspace> {
  const workspace = (await findWorkspace(DEFAULT_WORKSPACE)) ?? (await insertWorkspace(DEFAULT_WORKSPACE, false));
  // Another node made it between the two statements.
  return workspace ?? ensureDefaultWorkspace();
}
