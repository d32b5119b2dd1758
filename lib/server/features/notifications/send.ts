import { once } from "node:events";
import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import { CHANNELS } from "@/lib/domain/notifications/channels";
import { mailText, toMessage } from "@/lib/domain/notifications/message";
import type { Notice } from "@/lib/domain/notifications/notice";
import { retryAfterSeconds } from "@/lib/domain/notifications/retry";
import type { Workspace } from "@/lib/server/platform/caller";
import { isRefusal } from "@/lib/server/platform/errors";
import { allowedAddresses } from "./addresses";
import { outboundSettings } from "./settings";
import { postToSlack } from "./slack/post";
import { type Delivery, type Destination, type Failure, openTarget, type Skip, TIMEOUT_MS } from "./store";

/** Follows no redirect, and reads no body. */
async function post(
  address: string,
  headers: Record<string, string>,
  body: string,
  stopping: AbortSignal,
): Promise<IncomingMessage> {
  const url = new URL(address);
  const addresses = await allowedAddresses(url, outboundSettings().allowedPrivate);
  const request = (url.protocol === "https:" ? httpsRequest : httpRequest)(url, {
    method: "POST",
    headers: { "content-type": "application/json", "user-agent": "Deedbook", ...headers },
    agent: false,
    lookup: (_hostname, _options, answer) => process.nextTick(answer, null, addresses),
    signal: stopping,
  });
  const timer = setTimeout(() => request.destroy(Object.assign(new Error(), { code: "ETIMEDOUT" })), TIMEOUT_MS);
  try {
    const [response] = (await once(request.end(body), "response")) as [IncomingMessage];
    return response;
  } finally {
    clearTimeout(timer);
    request.on("error", () => {}).destroy();
  }
}

function failureOf(
  { statusCode = 0, headers }: IncomingMessage,
  finalStatuses: readonly number[],
): Failure | undefined {
  if (statusCode >= 200 && statusCode < 300) return undefined;
  const redirected = statusCode >= 300 && statusCode < 400 ? " Redirects are not followed." : "";
  return {
    problem: `It answered HTTP ${statusCode}.${redirected}`,
    final: finalStatuses.includes(statusCode),
    gone: statusCode === 410,
    retryAfterS: retryAfterSeconds(headers["retry-after"], Date.now()),
  };
}

async function signed(id: string, secret: string, body: string): Promise<Record<string, string>> {
  const { Webhook } = await import("standardwebhooks");
  const now = new Date();
  return {
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
    "webhook-signature": new Webhook(secret).sign(id, now, body),
  };
}

async function sendMail({ id, recipient }: Delivery, notice: Notice): Promise<Failure | undefined> {
  const { mail } = outboundSettings();
  if (!mail) return { problem: "No mail server is set. The operator can set DEEDBOOK_SMTP_URL." };
  const url = new URL(mail.url);
  // The password must not cross the network in the clear, unless the URL itself says that it may.
  const defaults = { requireTLS: Boolean(url.password), connectionTimeout: TIMEOUT_MS, socketTimeout: TIMEOUT_MS };
  for (const [name, value] of Object.entries(defaults)) {
    if (!url.searchParams.has(name)) url.searchParams.set(name, String(value));
  }
  const { default: nodemailer } = await import("nodemailer");
  const message = toMessage(notice, id);
  await nodemailer.createTransport(url.href).sendMail({
    from: mail.from,
    to: { name: "", address: recipient ?? "" },
    subject: message.title,
    text: mailText(message),
    messageId: `<${id}@deedbook.invalid>`,
    headers: { "Auto-Submitted": "auto-generated" },
  });
  return undefined;
}

const CAUSES: Record<string, string> = {
  ETIMEDOUT: `It gave no answer within ${TIMEOUT_MS / 1000} seconds.`,
  ECONNREFUSED: "It refused the connection.",
  ECONNRESET: "It closed the connection without an answer.",
  ENOTFOUND: "Its name could not be found.",
  EAUTH: "The mail server refused the user name or password.",
  ESOCKET: "The mail server could not be reached.",
  ETLS: "The mail server offered no encryption that could be trusted.",
};

/** By the error's words, since nodemailer replaces the code of a TLS error with its own. */
function certificateProblem({ message = "" }: { message?: string }): string | undefined {
  if (!/certificate/i.test(message)) return undefined;
  if (/does not match/.test(message)) return "Its certificate is for another name.";
  if (/has expired/.test(message)) return "Its certificate has expired.";
  return "Its certificate is not trusted. The operator can add its authority with NODE_EXTRA_CA_CERTS.";
}

function failureFrom(error: unknown): Failure {
  if (isRefusal(error)) return { problem: error.message };
  const { code = "an unknown error", responseCode = 0 } = error as { code?: string; responseCode?: number };
  const problem = (!responseCode && error instanceof Error && certificateProblem(error)) || CAUSES[code];
  if (problem) return { problem };
  if (responseCode) return { problem: `The mail server answered ${responseCode}.`, final: responseCode >= 500 };
  return { problem: `Sending failed with ${code}.` };
}

/** Tries once. Resolves to nothing when the receiver has accepted the notice. */
export async function send(
  workspace: Workspace,
  destination: Destination,
  delivery: Delivery,
  notice: Notice,
  stopping: AbortSignal,
): Promise<Failure | Skip | undefined> {
  const { transport } = CHANNELS[destination.channel];
  if (transport.by === "slack_app") return await postToSlack(workspace, destination, delivery, notice, stopping);
  try {
    if (transport.by === "mail") return await sendMail(delivery, notice);
    const { url, secret } = openTarget(workspace, destination);
    const body = JSON.stringify(transport.body(notice, delivery.id));
    const headers = secret ? await signed(delivery.id, secret, body) : {};
    return failureOf(await post(url, headers, body, stopping), transport.finalStatuses);
  } catch (error) {
    return failureFrom(error);
  }
}
