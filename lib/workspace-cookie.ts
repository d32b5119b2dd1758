/** Which of their workspaces a person is looking at. It grants nothing: membership is checked on each request. */
export const WORKSPACE_COOKIE = "deedbook.workspace";

export const WORKSPACE_COOKIE_SECONDS = 365 * 24 * 3600;

export const workspaceCookie = (name: string, secure: boolean): string =>
  `${WORKSPACE_COOKIE}=${encodeURIComponent(name)}; Path=/; Max-Age=${WORKSPACE_COOKIE_SECONDS}; SameSite=Lax${secure ? "; Secure" : ""}`;
