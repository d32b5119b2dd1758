import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

/** A real OpenID provider on loopback. `accounts` maps a login to its claims, and may be changed between sign-ins. */
export async function startIdentityProvider(appUrl: string, accounts: Record<string, object>, algorithm = "RS256") {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const client = {
    client_id: "deedbook",
    client_secret: "a secret for tests",
    id_token_signed_response_alg: algorithm,
    redirect_uris: [`${appUrl}/api/auth/callback/sso`],
  };
  const pairs = [
    generateKeyPairSync("rsa", { modulusLength: 2048 }),
    generateKeyPairSync("ec", { namedCurve: "P-256" }),
  ];
  const provider = new Provider(issuer, {
    clients: [client],
    jwks: { keys: pairs.map(({ privateKey }) => privateKey.export({ format: "jwk" })) },
    claims: { email: ["email", "email_verified"], profile: ["name", "groups"] },
    findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, ...accounts[sub] }) }),
    // Its own login page loads a font from the internet.
    features: { devInteractions: { enabled: false } },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
  });

  async function logIn(request, response) {
    if (request.method === "GET")
      return response.setHeader("content-type", "text/html").end('<form method="post"><input name="login">');
    const accountId = new URLSearchParams(await text(request)).get("login");
    const grant = new provider.Grant({ accountId, clientId: client.client_id });
    grant.addOIDCScope("openid email profile");
    await provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  }
  const answer = provider.callback();
  server.on("request", (request, response) =>
    (request.url.startsWith("/interaction/") ? logIn : answer)(request, response),
  );

  return {
    DEEDBOOK_OIDC_ISSUER: issuer,
    DEEDBOOK_OIDC_CLIENT_ID: client.client_id,
    DEEDBOOK_OIDC_CLIENT_SECRET: client.client_secret,
  };
}
