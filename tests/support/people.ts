import { randomBytes } from "node:crypto";
import { sql } from "@/db/client";
import { ABILITIES, GRANTS, ROLES } from "@/lib/domain/permissions";
import { createWorkspace } from "@/lib/server/core/workspaces";
import { authenticate } from "@/lib/server/features/access/authenticate";
import { createKey, createToken } from "@/lib/server/features/access/credentials";
import { addUser } from "@/lib/server/features/access/members";
import { operator } from "@/lib/server/platform/caller";

const unique = () => randomBytes(4).toString("hex");

/** A workspace of a test's own, with ways to make its people and keys. Each of those appends events to its log. */
export async function newWorkspace(name = `test-${unique()}`) {
  const workspace = await createWorkspace(name);
  const command = operator(workspace);

  /** A new member who holds these roles and grants, as a caller with their `token`. A grant alone comes with support. */
  async function person(holds: string | string[], { name = undefined, groups = [] } = {}) {
    const held = [holds].flat();
    const roles = held.filter((one) => ROLES.includes(one));
    const grants = held.filter((one) => GRANTS.includes(one));
    const email = `${held[0]}-${unique()}@example.com`;
    const { id } = await addUser(command, { email, name, roles: roles.length ? roles : ["support"], grants, groups });
    // As if they had used their link. No password matches this, and it saves hashing one.
    await sql()`update users set password_hash = 'none' where id = ${id}`;
    const { token } = await createToken(command, { email });
    return { ...(await authenticate(token)), token };
  }

  /** A new agent's key, as a caller with its `token`. */
  async function key(can: string[] = [...ABILITIES], scopes: string[] = []) {
    const { key: token } = await createKey(command, { can, scopes });
    return { ...(await authenticate(token)), token };
  }

  return { workspace, operator: command, person, key };
}
