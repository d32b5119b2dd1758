import { cookies, headers } from "next/headers";
import { notFound, redirect } from "next/navigation";
import { decode } from "next-auth/jwt";
import { cache } from "react";
import type { Permission } from "@/lib/domain/permissions";
import { withQuery } from "@/lib/links";
import { ADDRESS_HEADER, LAST_WORKSPACE_COOKIE, PATH_HEADER } from "@/lib/server/features/access/headers";
import type { Visitor } from "@/lib/server/features/access/second-factor";
import { readSession, type SignedIn, sessionCookieName } from "@/lib/server/features/access/sessions";
import { can, type PersonCaller } from "@/lib/server/platform/caller";
import { Refusal, unauthorized } from "@/lib/server/platform/errors";
import { keyring } from "@/lib/server/platform/keyring";
import { inWorkspace, workspaceIn } from "@/lib/workspace-path";

const SIGNED_OUT = "You are signed out. Sign in again in another tab, then try again here.";

const FACTOR_NEEDED = "This workspace now requires a second factor. Set one up in another tab, then try again here.";

/** Who is signed in, with all of their workspaces. Read once a request. */
export const signedIn = cache(async (): Promise<SignedIn | undefined> => {
  const token = (await cookies()).get(sessionCookieName())?.value;
  const claims = await decode({ token, secret: keyring().session }).catch(() => null);
  return claims?.sub ? await readSession(claims.sub) : undefined;
});

/** A server action is posted to its page, so this is the page's address for it too. */
export const requestedPath = async (): Promise<string> => (await headers()).get(PATH_HEADER) ?? "/";

/** The signed-in person in each of their workspaces, those that await a second factor first. */
export async function memberships(): Promise<PersonCaller[]> {
  const { callers = [], awaitingFactor = [] } = (await signedIn()) ?? {};
  return [...awaitingFactor, ...callers];
}

const named = (callers: PersonCaller[] | undefined, name: string | undefined): PersonCaller | undefined =>
  callers?.find(({ workspace }) => workspace.name === name);

/** For an address that names no workspace: the one that this browser opened last, or else the person's first. */
export async function usualMembership(): Promise<PersonCaller | undefined> {
  const all = await memberships();
  return named(all, (await cookies()).get(LAST_WORKSPACE_COOKIE)?.value) ?? all[0];
}

/** The signed-in person in the workspace that the address names, if they may open it. */
export async function findCaller(): Promise<PersonCaller | undefined> {
  return named((await signedIn())?.callers, workspaceIn(await requestedPath()));
}

/** Whether the address names a workspace that the signed-in person is not in, or one that does not exist. */
async function isOutsider(): Promise<boolean> {
  const [all, name] = [await memberships(), workspaceIn(await requestedPath())];
  return all.length > 0 && name !== undefined && !named(all, name);
}

async function whyKeptOut(): Promise<Refusal> {
  if (await isOutsider()) return new Refusal(404, "not_found", "You are not a member of this workspace.");
  return unauthorized((await signedIn()) ? FACTOR_NEEDED : SIGNED_OUT);
}

/** For what is not a page, and so cannot send anyone to sign in. It throws a refusal that says what to do. */
export async function admittedCaller(): Promise<PersonCaller> {
  const caller = await findCaller();
  if (!caller) throw await whyKeptOut();
  return caller;
}

/** The signed-in person, for a change to their own account, which they can make while no workspace is open. */
export async function admittedVisitor(): Promise<Visitor> {
  const [session, name] = [await signedIn(), workspaceIn(await requestedPath())];
  const caller = name ? named(await memberships(), name) : await usualMembership();
  if (!session || !caller) throw await whyKeptOut();
  return { caller, sessionId: session.id, address: (await headers()).get(ADDRESS_HEADER) ?? "" };
}

/** Sends the browser to sign in, or to set up the second factor that its workspace requires, and back again. */
export async function toSignIn(): Promise<never> {
  const next = await requestedPath();
  const page = (await signedIn()) ? "/second-factor" : "/sign-in";
  redirect(next === "/" ? page : withQuery(page, { next }));
}

/** For pages and downloads. Sends a stranger to sign in and back, and a member without the permission away. */
export async function currentCaller(permission?: Permission): Promise<PersonCaller> {
  const caller = (await findCaller()) ?? ((await isOutsider()) ? notFound() : await toSignIn());
  if (permission && !can(caller, permission)) {
    redirect(inWorkspace(caller.workspace.name, withQuery("/no-access", { needs: permission })));
  }
  return caller;
}
