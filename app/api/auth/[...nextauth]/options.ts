import type { AuthOptions, User } from "next-auth";
import Credentials from "next-auth/providers/credentials";
import { ADDRESS_HEADER } from "@/lib/server/access/headers";
import { endSession, isSecure, SESSION_SECONDS, sessionCookieName, startSession } from "@/lib/server/access/sessions";
import { signInWithLink, signInWithPassword } from "@/lib/server/access/sign-in";
import { isRefusal } from "@/lib/server/errors";
import { keyring } from "@/lib/server/keyring";
import { logger } from "@/lib/server/logger";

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

export function authOptions(): AuthOptions {
  return {
    secret: keyring().session,
    providers: [withPassword, withLink],
    pages: { signIn: "/sign-in", error: "/sign-in", signOut: "/settings/account" },
    session: { strategy: "jwt", maxAge: SESSION_SECONDS },
    cookies: {
      sessionToken: {
        name: sessionCookieName(),
        options: { httpOnly: true, sameSite: "lax", path: "/", secure: isSecure() },
      },
    },
    callbacks: {
      // The cookie holds only a session's id. Who that is, and what they may do, is read from the database.
      jwt: async ({ token, user }) => (user ? { sub: await startSession(user.id) } : token),
    },
    events: { signOut: ({ token }) => endSession(token?.sub ?? "") },
  };
}
