import { randomUUID } from "node:crypto";
import { sql } from "@/db/client";
import { operator, type Workspace } from "@/lib/server/platform/caller";
import { invalid, Refusal } from "@/lib/server/platform/errors";
import { change, staffEvent } from "./write/change";

const DEFAULT_WORKSPACE = "default";

export function listWorkspaces(): Promise<Workspace[]> {
  return sql()<Workspace[]>`select id, name, log_id, sample from workspaces order by id`;
}

export async function findWorkspace(name: string): Promise<Workspace | undefined> {
  const [workspace] = await sql()<Workspace[]>`select id, name, log_id, sample from workspaces where name = ${name}`;
  return workspace;
}

async function insertWorkspace(name: string, sample: boolean): Promise<Workspace | undefined> {
  const [workspace] = await sql()<Workspace[]>`
    with made as (
      insert into workspaces (name, log_id, sample) values (${name}, ${randomUUID()}, ${sample})
      on conflict (name) do nothing returning id, name, log_id, sample
    ), head as (insert into log_heads (workspace_id, frontier) select id, ''::bytea from made)
    select * from made`;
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
