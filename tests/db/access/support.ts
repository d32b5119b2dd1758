import { expect } from "vitest";
import { addUser } from "@/lib/server/features/access/members";
import { readSession } from "@/lib/server/features/access/sessions";
import { signInWithLink } from "@/lib/server/features/access/sign-in";

export const PASSWORD = "correct horse battery";
export const ADDRESS = "192.0.2.1";

export const refused = (promise, code) => expect(promise).rejects.toMatchObject({ code });

let count = 0;
export const newEmail = () => `person-${++count}@example.com`;

export const openLink = (url, more = {}) =>
  signInWithLink({ link: url.split("/").at(-1), password: PASSWORD, ...more }, ADDRESS);

/** The names of the workspaces that a session opens. */
export const opens = async (sessionId) =>
  (await readSession(sessionId))?.callers.map(({ workspace }) => workspace.name) ?? [];

/** A member with a real password, signed in. */
export async function withPassword(team, roles = ["approver"]) {
  const { email, signInUrl } = await addUser(team.operator, { email: newEmail(), roles });
  const { sessionId } = await openLink(signInUrl);
  const [caller] = (await readSession(sessionId)).callers;
  return { id: caller.id, email, caller, sessionId, address: ADDRESS };
}
