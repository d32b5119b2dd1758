import { z } from "zod";
import { readSettings } from "@/lib/server/platform/config";
import { Access } from "./rights";

const MAPPING_RULE = 'must be JSON such as [{"group": "support-leads", "roles": ["approver"]}]';

const Mapping = z.array(
  Access.extend({ group: z.string(MAPPING_RULE), workspace: z.string().default("default") }),
  MAPPING_RULE,
);

const json = z.string(MAPPING_RULE).transform((text, context) => {
  try {
    return JSON.parse(text);
  } catch {
    context.addIssue(MAPPING_RULE);
    return z.NEVER;
  }
});

/** How the provider signs ID tokens for this client. It is part of the registration, so no token can choose it. */
const ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"] as const;

const required = z.string("must be set when DEEDBOOK_OIDC_ISSUER is");

const Settings = z
  .object({
    DEEDBOOK_OIDC_ISSUER: z.url({
      protocol: /^https?$/,
      error: "must be an address such as https://login.example.com",
    }),
    DEEDBOOK_OIDC_CLIENT_ID: required,
    DEEDBOOK_OIDC_CLIENT_SECRET: required,
    DEEDBOOK_OIDC_NAME: z.string().default("your company account"),
    DEEDBOOK_OIDC_SCOPE: z.string().default("openid email profile"),
    DEEDBOOK_OIDC_GROUPS_CLAIM: z.string().default("groups"),
    DEEDBOOK_OIDC_ROLES: json.pipe(Mapping).default([]),
    DEEDBOOK_OIDC_ALGORITHM: z.enum(ALGORITHMS, `must be one of ${ALGORITHMS.join(", ")}`).default("RS256"),
    DEEDBOOK_OIDC_TRUST_EMAIL: z.stringbool("must be true or false").default(false),
  })
  .transform((env) => ({
    issuer: env.DEEDBOOK_OIDC_ISSUER.replace(/\/$/, ""),
    clientId: env.DEEDBOOK_OIDC_CLIENT_ID,
    clientSecret: env.DEEDBOOK_OIDC_CLIENT_SECRET,
    name: env.DEEDBOOK_OIDC_NAME,
    scope: env.DEEDBOOK_OIDC_SCOPE,
    groupsClaim: env.DEEDBOOK_OIDC_GROUPS_CLAIM,
    algorithm: env.DEEDBOOK_OIDC_ALGORITHM,
    mapping: env.DEEDBOOK_OIDC_ROLES,
    trustEmail: env.DEEDBOOK_OIDC_TRUST_EMAIL,
  }));

export type SsoSettings = z.output<typeof Settings>;

/** Undefined unless company sign-in is set up. Throws a `SetupError` that names what is wrong. */
export const ssoSettings = (env = process.env): SsoSettings | undefined =>
  env.DEEDBOOK_OIDC_ISSUER ? readSettings(Settings, env) : undefined;
