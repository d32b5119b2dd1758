import type { AuthOptions, Profile, User } from "next-auth";
import Credentials from "next-auth/providers/credentials";
import type { OAuthConfig } from "next-auth/providers/oauth";
import { ADDRESS_HEADER } from "@/lib/server/features/access/headers";
import {
  endSession,
  isSecure,
  SESSION_SECONDS,
  sessionCookieName,
  startSession,
} from "@/lib/server/features/access/sessions";
import { signInWithLink, signInWithPassword } from "@/lib/server/features/access/sign-in";
import { SSO_SESSION_SECONDS, signInWithSso } from "@/lib/server/features/access/sso";
import { type SsoSettings, ssoSettings } from "@/lib/server/features/access/sso-settings";
import { isRefusal } from "@/lib/server/platform/errors";
import { keyring } from "@/lib/server/platform/keyring";
import { logger } from "@/lib/server/platform/logger";

/** next-auth shows the browser the text of whatever is thrown, so only refusals may pass. */
async function asUser(signingIn: Promise<string>): Promise<User> {
  try {
    return { id: await signingIn };
  } catch (error) {
    if (isRefusal(error)) throw error;
    logger.error({ err: error }, "sign-in failed");
    throw new Error("Signing in failed on the server. Try again in a moment.");
  }
}

const text = (value: unknown): string => (typeof value === "string" ? value : "");

const withPassword = Credentials({
  id: "password",
  credentials: { email: {}, password: {} },
  authorize: (given, { headers }) =>
    asUser(signInWithPassword(text(given?.email), text(given?.password), headers?.[ADDRESS_HEADER])),
});

const withLink = Credentials({
  id: "link",
  credentials: { link: {}, password: {}, email: {}, name: {} },
  authorize: (given, { headers }) =>
    asUser(
      signInWithLink(
        { link: text(given?.link), password: text(given?.password), email: given?.email, name: given?.name },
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
          user.id = await signInWithSso(sso, { ...profile });
          return true;
        } catch (error) {
          if (!isRefusal(error)) logger.error({ err: error }, "company sign-in failed");
          return `/sign-in?error=${isRefusal(error) ? error.code : "failed"}`;
        }
      },
      // The cookie holds only a session's id. Who that is, and what they may do, is read from the database.
      async jwt({ token, user, account }) {
        if (!user) return token;
        return {
          sub: await startSession(user.id, account?.provider === "sso" ? SSO_SESSION_SECONDS : SESSION_SECONDS),
        };
      },
    },
    events: { signOut: ({ token }) => endSession(token?.sub ?? "") },
  };
}
