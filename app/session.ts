import { cookies, headers } from "next/headers";
import { redirect } from "next/navigation";
import { decode } from "next-auth/jwt";
import { cache } from "react";
import type { Permission } from "@/lib/domain/permissions";
import { PATH_HEADER } from "@/lib/server/features/access/headers";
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

/** The signed-in person in the workspace that they are looking at, if anyone is signed in. */
export async function findCaller(): Promise<PersonCaller | undefined> {
  const callers = (await signedIn())?.callers;
  const chosen = (await cookies()).get(WORKSPACE_COOKIE)?.value;
  return callers?.find(({ workspace }) => workspace.name === chosen) ?? callers?.[0];
}

/** For pages and route handlers. Sends a stranger to sign in and back, and a member without the permission away. */
export async function currentCaller(permission?: Permission): Promise<PersonCaller> {
  const caller = await findCaller();
  if (!caller) {
    const next = (await headers()).get(PATH_HEADER) ?? "/";
    redirect(next === "/" ? "/sign-in" : `/sign-in?${new URLSearchParams({ next })}`);
  }
  if (permission && !can(caller, permission)) redirect(`/no-access?${new URLSearchParams({ needs: permission })}`);
  return caller;
}

/** Switches workspace from within a server action. A link does the same with `?workspace=NAME`. */
export async function chooseWorkspace(name: string): Promise<void> {
  const options = { maxAge: WORKSPACE_COOKIE_SECONDS, sameSite: "lax", secure: isSecure() } as const;
  (await cookies()).set(WORKSPACE_COOKIE, name, options);
}
