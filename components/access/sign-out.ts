/** Ends the session on the server, and loads the sign-in page afresh so that nothing read stays in memory. */
export async function signOutAndLeave(): Promise<void> {
  const { signOut } = await import("next-auth/react");
  await signOut({ callbackUrl: "/", redirect: false });
  location.assign("/sign-in");
}
