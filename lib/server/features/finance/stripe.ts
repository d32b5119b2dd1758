import { countDistinct } from "drizzle-orm";
import { z } from "zod";
import { providerNotices } from "@/db/schema/finance";
import { storeOf } from "@/db/store";
import { openEvidence, sealEvidence } from "@/lib/server/core/log/evidence";
import { settingsOf } from "@/lib/server/core/log/settings";
import { findWorkspace } from "@/lib/server/core/workspaces";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller, operator, type Workspace } from "@/lib/server/platform/caller";
import { config } from "@/lib/server/platform/config";
import { Refusal } from "@/lib/server/platform/errors";
import { checked } from "@/lib/server/platform/input";
import { keysOf } from "@/lib/server/platform/keys";
import { refuseIfMoved, versionOf } from "@/lib/server/platform/versions";
import { stripeEventRows } from "@/lib/sources/statements/stripe-events";
import { WEBHOOKS } from "./logged-refunds";
import { takeNotices } from "./notices";

const SETTING = "stripe_signing_secret";

const SigningSecret = z
  .string()
  .trim()
  .regex(
    /^whsec_[\w+/=-]{16,200}$/,
    "A signing secret starts with whsec_. Copy it from the endpoint's page in Stripe.",
  );

async function sealedSecret(workspace: Workspace): Promise<Buffer | undefined> {
  const sealed = (await settingsOf(workspace)).values[SETTING];
  return typeof sealed === "string" ? Buffer.from(sealed, "base64") : undefined;
}

/** Sets the endpoint's signing secret, or with null turns the endpoint off. It can never be read back. */
export async function setStripeSecret(caller: Caller, secret: string | null, basedOn?: string): Promise<void> {
  authorize(caller, "finance:work");
  const sealed = secret === null ? null : sealEvidence(caller.workspace, checked(SigningSecret, secret));
  const data = { provider: "stripe", enabled: sealed !== null };
  await change(caller, async (book) => {
    await refuseIfMoved(basedOn, versionOf([await sealedSecret(caller.workspace)]), () => ({
      what: "Someone has changed the signing secret meanwhile.",
    }));
    book.setSetting(SETTING, sealed?.toString("base64") ?? null);
    book.append(staffEvent(caller, "provider.configured", { data }));
  });
}

export interface StripeStatus {
  url: string;
  enabled: boolean;
  /** Refunds that Stripe has told of, and that belong to no action yet. */
  waiting: number;
  version: string;
}

export async function stripeStatus(caller: Caller): Promise<StripeStatus> {
  authorize(caller, "finance:read");
  const { workspace } = caller;
  const [notices] = await storeOf(workspace)
    .select({ count: countDistinct(providerNotices.reference) })
    .from(providerNotices);
  const secret = await sealedSecret(workspace);
  return {
    version: versionOf([secret]),
    url: new URL(`/webhooks/stripe/${encodeURIComponent(workspace.name)}`, config().publicUrl).href,
    enabled: secret !== undefined,
    waiting: notices?.count ?? 0,
  };
}

/** The same whether or not the workspace exists, since anyone can call the endpoint. */
const unverified = (): Refusal =>
  new Refusal(400, "bad_signature", "The signature is missing, old or wrong. Check the secret under Finance, Stripe.");

/** Verifies a webhook's raw body, and returns once what it says is on disk. */
export async function receiveStripeEvent(workspaceName: string, body: Buffer, signature = ""): Promise<void> {
  const workspace = await findWorkspace(workspaceName);
  const sealed = workspace && (await sealedSecret(workspace));
  if (!workspace || !sealed) throw unverified();
  const secret = openEvidence(workspace, sealed);
  const { default: Stripe } = await import("stripe");
  const event = await Stripe.webhooks.constructEventAsync(body, signature, secret).catch(() => {
    throw unverified();
  });
  const rows = stripeEventRows(event, keysOf(workspace));
  if (!rows)
    throw new Refusal(400, "invalid_request", `This ${event.type} event does not hold a refund as Stripe sends one.`);
  await takeNotices(operator(workspace, WEBHOOKS), rows);
}
