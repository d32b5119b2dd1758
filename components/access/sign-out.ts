import { signOut } from "next-auth/react";

/** Ends the session on the server, and loads the sign-in page afresh so that nothing read stays in memory. */
export async function signOutAndLeave(): Promise<void> {
  const { url } = await signOut({ callbackUrl: "/", redirect: false });
  // next-auth answers a sign-out that it did not carry out with another address, not with an error.
  if (new URL(url).pathname !== "/") throw new Error("The session was not ended.");
  location.assign("/sign-in");
}
