import { cookies, headers } from "next/headers";
import { redirect } from "next/navigation";
import { decode } from "next-auth/jwt";
import { cache } from "react";
import type { Permission } from "@/lib/domain/permissions";
import { ADDRESS_HEADER, PATH_HEADER } from "@/lib/server/features/access/headers";
import type { Visitor } from "@/lib/server/features/access/second-factor";
import { isSecure, readSession, type SignedIn, sessionCookieName } from "@/lib/server/features/access/sessions";
import { can, type PersonCaller } from "@/lib/server/platform/caller";
import { keyring } from "@/lib/server/platform/keyring";
import { WORKSPACE_COOKIE, WORKSPACE_COOKIE_SECONDS } from "@/lib/workspace-cookie";

/** Who is signed in, with all of their workspaces. Read once a request. */
export const signedIn = cache(async (): Promise<SignedIn | undefined> => {
  const token = (await cookies()).get(sessionCookieName())?.value;
  const claims = await decode({ token, secret: keyring().session }).catch(() => null);
  return claims?.sub ? await readSession(claims.sub) : undefined;
});

/** The membership in the workspace that is being looked at, even one that awaits a second factor. */
async function chosenMembership(): Promise<{ caller: PersonCaller; isOpen: boolean } | undefined> {
  const { callers = [], awaitingFactor = [] } = (await signedIn()) ?? {};
  const all = [...awaitingFactor, ...callers];
  const chosen = (await cookies()).get(WORKSPACE_COOKIE)?.value;
  const caller = all.find(({ workspace }) => workspace.name === chosen) ?? all[0];
  return caller && { caller, isOpen: callers.includes(caller) };
}

/** The signed-in person in the workspace that they are looking at, if they may open it. */
export async function findCaller(): Promise<PersonCaller | undefined> {
  const membership = await chosenMembership();
  return membership?.isOpen ? membership.caller : undefined;
}

/** The signed-in person, for a change to their own account, which they can make while no workspace is open. */
export async function findVisitor(): Promise<Visitor | undefined> {
  const [session, membership] = [await signedIn(), await chosenMembership()];
  const address = (await headers()).get(ADDRESS_HEADER) ?? "";
  return session && membership && { caller: membership.caller, sessionId: session.id, address };
}

/** Sends the browser to sign in, or to set up the second factor that its workspace requires, and back again. */
export async function toSignIn(): Promise<never> {
  const next = (await headers()).get(PATH_HEADER) ?? "/";
  const page = (await signedIn()) ? "/second-factor" : "/sign-in";
  redirect(next === "/" ? page : `${page}?${new URLSearchParams({ next })}`);
}

/** For pages and route handlers. Sends a stranger to sign in and back, and a member without the permission away. */
export async function currentCaller(permission?: Permission): Promise<PersonCaller> {
  const caller = (await findCaller()) ?? (await toSignIn());
  if (permission && !can(caller, permission)) redirect(`/no-access?${new URLSearchParams({ needs: permission })}`);
  return caller;
}

/** Switches workspace from within a server action. A link does the same with `?workspace=NAME`. */
export async function chooseWorkspace(name: string): Promise<void> {
  const options = { maxAge: WORKSPACE_COOKIE_SECONDS, sameSite: "lax", secure: isSecure() } as const;
  (await cookies()).set(WORKSPACE_COOKIE, name, options);
}
