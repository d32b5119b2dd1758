import { randomBytes } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { serialize } from "hono/utils/cookie";
import { inWorkspace, withoutWorkspace, workspaceIn } from "@/lib/workspace-path";
import { isSecure } from "./sessions";

/** What pages cannot learn from Next. Both are overwritten on every request, so no client can forge them. */
export const PATH_HEADER = "x-deedbook-path";
export const ADDRESS_HEADER = "x-deedbook-address";

/** It only says where an address that names no workspace leads, and grants nothing. */
export const LAST_WORKSPACE_COOKIE = "deedbook.workspace";

const YEAR_SECONDS = 365 * 24 * 3600;

export const lastWorkspaceOptions = () =>
  ({ path: "/", maxAge: YEAR_SECONDS, httpOnly: true, sameSite: "lax", secure: isSecure() }) as const;

function contentSecurityPolicy(nonce: string): string {
  // React rebuilds server stack traces with eval, in development only.
  const development = process.env.NODE_ENV === "development" ? " 'unsafe-eval'" : "";
  return [
    "default-src 'self'",
    `script-src 'nonce-${nonce}' 'strict-dynamic'${development}`,
    // Charts and dialogs set styles inline. With images and fonts held to this origin, a style can send nothing out.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join("; ");
}

/** Deedbook serves no TLS itself, so an https address means a proxy, which appends the client's address last. */
function clientAddress(request: IncomingMessage): string {
  const forwarded = isSecure() ? request.headers["x-forwarded-for"]?.toString().split(",").at(-1)?.trim() : undefined;
  return forwarded || request.socket.remoteAddress || "unknown";
}

/**
 * Runs ahead of Next on each page request: sets the security headers, and redirects `?workspace=NAME` to the page in
 * that workspace. Returns true if it has answered the request.
 */
export function guardPage(request: IncomingMessage, response: ServerResponse): boolean {
  const policy = contentSecurityPolicy(randomBytes(16).toString("base64"));
  response.setHeader("content-security-policy", policy);
  response.setHeader("x-frame-options", "DENY");
  response.setHeader("x-content-type-options", "nosniff");
  response.setHeader("referrer-policy", "same-origin");
  response.setHeader("cross-origin-opener-policy", "same-origin");
  if (isSecure()) response.setHeader("strict-transport-security", "max-age=31536000");

  const url = URL.parse(`http://host${request.url}`) ?? new URL("http://host");
  const workspace = url.searchParams.get("workspace");
  url.searchParams.delete("workspace");
  url.searchParams.delete("_rsc");
  // A path that starts with two slashes would name another host in a redirect.
  const path = url.pathname.replace(/^\/+/, "/") + url.search;

  // Next reads the nonce for its own scripts from the request's copy of the policy.
  request.headers["content-security-policy"] = policy;
  request.headers[PATH_HEADER] = path;
  request.headers[ADDRESS_HEADER] = clientAddress(request);

  if (request.method !== "GET") return false;
  const opened = workspace || workspaceIn(path);
  // Only a page that a person opens counts, and not what another window fetches meanwhile.
  if (opened && request.headers.accept?.includes("text/html")) {
    response.setHeader("set-cookie", serialize(LAST_WORKSPACE_COOKIE, opened, lastWorkspaceOptions()));
  }
  if (!workspace) return false;
  response.writeHead(303, { location: inWorkspace(workspace, withoutWorkspace(path)) }).end();
  return true;
}
