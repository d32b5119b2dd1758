import { IncomingMessage, ServerResponse } from "node:http";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { returnPath } from "@/lib/domain/return-path";
import { ADDRESS_HEADER, guardPage, PATH_HEADER } from "@/lib/server/features/access/headers";
import { sessionCookieName } from "@/lib/server/features/access/sessions";
import { ssoSettings } from "@/lib/server/features/access/sso-settings";
import { loadConfig } from "@/lib/server/platform/config";

const ORIGIN = "https://deedbook.example.com";

function visit(url: string, headers = {}, publicUrl = "http://127.0.0.1:3000") {
  vi.stubEnv("DEEDBOOK_PUBLIC_URL", publicUrl);
  loadConfig();
  const request = Object.assign(new IncomingMessage({ remoteAddress: "192.0.2.1" }), { url, headers, method: "GET" });
  const response = new ServerResponse(request);
  return { answered: guardPage(request, response), request, response };
}

afterEach(() => vi.unstubAllEnvs());

test("every page gets a fresh nonce, no inline script and no framing", () => {
  const [one, two] = [visit("/approvals"), visit("/approvals")].map(({ response }) =>
    response.getHeader("content-security-policy"),
  );
  expect(one).toMatch(/script-src 'nonce-[^']{24}' 'strict-dynamic';.*frame-ancestors 'none'/);
  expect(one).not.toBe(two);
});

test("a client cannot choose the address that it is rate-limited by", () => {
  const forged = () => ({ [ADDRESS_HEADER]: "x", [PATH_HEADER]: "//x", "x-forwarded-for": "203.0.113.1, 203.0.113.2" });
  expect(visit("/", forged()).request.headers).toMatchObject({ [ADDRESS_HEADER]: "192.0.2.1", [PATH_HEADER]: "/" });
  expect(visit("/", forged(), ORIGIN).request.headers[ADDRESS_HEADER]).toBe("203.0.113.2");
});

test("behind a proxy that ends TLS, cookies are secure", () => {
  const { answered, response } = visit("/approvals?action=a1&workspace=shop", { accept: "text/html" }, ORIGIN);
  expect([answered, response.statusCode]).toEqual([true, 303]);
  expect(response.getHeader("set-cookie")).toMatch(/^deedbook.workspace=shop;.*; Secure\b/);
  expect(response.getHeader("location")).toBe("/w/shop/approvals?action=a1");
  expect(response.getHeader("strict-transport-security")).toBeDefined();
  expect(sessionCookieName()).toBe("__Host-deedbook.session");
});

test("no path leads off the site, after sign-in or a switch of workspace", () => {
  const piece = fc.constantFrom(
    "/",
    "//",
    "\\",
    ".",
    "..",
    "\t",
    "@",
    ":",
    "https:",
    "javascript:",
    "other.example",
    "%2f",
    "?",
    ORIGIN,
  );
  const property = fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => {
    const asked = pieces.join("");
    expect(new URL(returnPath(asked, ORIGIN), ORIGIN).origin).toBe(ORIGIN);
    expect(new URL(visit(`/${asked}`).request.headers[PATH_HEADER], ORIGIN).origin).toBe(ORIGIN);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
  expect(returnPath("/approvals?action=a1", ORIGIN)).toBe("/approvals?action=a1");
});

test("half-made company sign-in settings name the fix", () => {
  const env = { DEEDBOOK_OIDC_ISSUER: ORIGIN, DEEDBOOK_OIDC_CLIENT_ID: "a", DEEDBOOK_OIDC_CLIENT_SECRET: "b" };
  expect(ssoSettings({})).toBeUndefined();
  expect(() => ssoSettings({ ...env, DEEDBOOK_OIDC_CLIENT_ID: "" })).toThrow("DEEDBOOK_OIDC_CLIENT_ID must be set");
  expect(() => ssoSettings({ ...env, DEEDBOOK_OIDC_ROLES: "leads=approver" })).toThrow(
    "DEEDBOOK_OIDC_ROLES must be JSON",
  );
  expect(() => ssoSettings({ ...env, DEEDBOOK_OIDC_ROLES: '[{"group":"a","roles":["boss"]}]' })).toThrow(
    '"boss" is not a role',
  );
});
