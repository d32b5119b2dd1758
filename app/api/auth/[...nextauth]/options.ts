import type { AuthOptions, Profile, User } from "next-auth";
import Credentials from "next-auth/providers/credentials";
import type { OAuthConfig } from "next-auth/providers/oauth";
import { ADDRESS_HEADER } from "@/lib/server/features/access/headers";
import { endSession, isSecure, SESSION_SECONDS, sessionCookieName } from "@/lib/server/features/access/sessions";
import { type Entry, signInWithLink, signInWithPassword } from "@/lib/server/features/access/sign-in";
import { signInWithSso } from "@/lib/server/features/access/sso";
import { type SsoSettings, ssoSettings } from "@/lib/server/features/access/sso-settings";
import { isRefusal } from "@/lib/server/platform/errors";
import { keyring } from "@/lib/server/platform/keyring";
import { logger } from "@/lib/server/platform/logger";

// What next-auth calls a user's id is here a session's. Who that is, and what they may do, is read from the database.

/** next-auth shows the browser the text of whatever is thrown, so only refusals may pass. */
async function asUser(signingIn: Promise<Entry>): Promise<User> {
  try {
    return { id: (await signingIn).sessionId };
  } catch (error) {
    if (isRefusal(error)) throw error;
    logger.error({ err: error }, "sign-in failed");
    throw new Error("Signing in failed on the server. Try again in a moment.");
  }
}

const text = (value: unknown): string => (typeof value === "string" ? value : "");

const withPassword = Credentials({
  id: "password",
  credentials: { email: {}, password: {}, code: {} },
  authorize: (given, { headers }) =>
    asUser(
      signInWithPassword(
        { email: text(given?.email), password: text(given?.password), code: text(given?.code) },
        headers?.[ADDRESS_HEADER],
      ),
    ),
});

const withLink = Credentials({
  id: "link",
  credentials: { link: {}, password: {}, code: {}, email: {}, name: {}, approver: {} },
  authorize: (given, { headers }) =>
    asUser(
      signInWithLink(
        {
          link: text(given?.link),
          password: text(given?.password),
          code: text(given?.code),
          email: given?.email,
          name: given?.name,
          approver: given?.approver === "on",
        },
        headers?.[ADDRESS_HEADER],
      ),
    ),
});

const withSso = (sso: SsoSettings): OAuthConfig<Profile> => ({
  id: "sso",
  name: sso.name,
  type: "oauth",
  wellKnown: `${sso.issuer}/.well-known/openid-configuration`,
  clientId: sso.clientId,
  clientSecret: sso.clientSecret,
  authorization: { params: { scope: sso.scope } },
  client: { id_token_signed_response_alg: sso.algorithm },
  idToken: true,
  checks: ["pkce", "state", "nonce"],
  userinfo: {
    // Some providers put groups only in the ID token, and others only at the userinfo endpoint.
    async request({ tokens, client }) {
      const tokenSet = tokens as Exclude<Parameters<typeof client.userinfo>[0], string>;
      return { ...(await client.userinfo(tokenSet)), ...tokenSet.claims() };
    },
  },
  profile: ({ sub = "" }) => ({ id: sub }),
});

export function authOptions(): AuthOptions {
  const sso = ssoSettings();
  return {
    secret: keyring().session,
    providers: [withPassword, withLink, ...(sso ? [withSso(sso)] : [])],
    pages: { signIn: "/sign-in", error: "/sign-in", signOut: "/settings/account" },
    session: { strategy: "jwt", maxAge: SESSION_SECONDS },
    cookies: {
      sessionToken: {
        name: sessionCookieName(),
        options: { httpOnly: true, sameSite: "lax", path: "/", secure: isSecure() },
      },
    },
    callbacks: {
      async signIn({ user, account, profile }) {
        if (!sso || account?.provider !== "sso") return true;
        try {
          user.id = (await signInWithSso(sso, { ...profile })).sessionId;
          return true;
        } catch (error) {
          if (!isRefusal(error)) logger.error({ err: error }, "company sign-in failed");
          return `/sign-in?error=${isRefusal(error) ? error.code : "failed"}`;
        }
      },
      jwt: ({ token, user }) => (user ? { sub: user.id } : token),
    },
    events: { signOut: ({ token }) => endSession(token?.sub ?? "") },
  };
}
