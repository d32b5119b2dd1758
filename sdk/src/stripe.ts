import type Stripe from "stripe";
import { type Deedbook, deedbook } from "./deedbook";
import type { Attempt, Guarded, GuardOptions, Inquiry, Run, Status } from "./tool";
import type { ToolName } from "./tool-rules";
import { type Verdict, verdictOfHttp } from "./verdict";

type Params = Stripe.RefundCreateParams;
/** Never empty: older clients take `{}` for a stray argument. */
type Options = Stripe.RequestOptions | undefined;
type Refund = Stripe.Response<Stripe.Refund>;

/** A function is asked at each request, so that a rotated key is picked up. */
export type StripeSource = Stripe | (() => Stripe);

export interface StripeRefundOptions<Input> extends GuardOptions<Input, Refund> {
  /** The tool's name in the catalogue. Default: tool `stripe`, operation `create_refund`. */
  name?: string | ToolName;
  /** Turns the tool's input into Stripe's parameters. By default the input is those parameters. */
  params?: (input: Input) => Params;
  /** For Stripe Connect. */
  stripeAccount?: string;
  deedbook?: Deedbook;
}

const FIXES: Record<number, string> = {
  401: "Replace the Stripe API key, then reopen the action.",
  403: "Give the Stripe API key permission to write refunds, then reopen the action.",
};

const hasEnded = ({ status }: Stripe.Refund): boolean => status === "failed" || status === "canceled";

const whyEnded = ({ status, failure_reason }: Stripe.Refund): string =>
  `The refund is ${status}${failure_reason ? `: ${failure_reason}` : ""}`;

function classify(refund: Refund): Verdict {
  const facts = { requestId: refund.lastResponse.requestId, httpStatus: refund.lastResponse.statusCode };
  if (hasEnded(refund)) return { ...facts, result: "rejected", error: whyEnded(refund) };
  return { ...facts, result: refund.status === "succeeded" ? "succeeded" : "pending", reference: refund.id };
}

/** Errors of a request that the client sent twice. They say nothing of the first sending. */
const afterResend = new WeakSet<object>();

function classifyError(thrown: unknown): Verdict | undefined {
  const error = thrown as Stripe.errors.StripeError;
  if (error.statusCode === undefined) return undefined;
  const verdict = { ...verdictOfHttp(error.statusCode, error.headers?.["retry-after"]), requestId: error.requestId };
  const told = { ...verdict, error: error.message };
  // An idempotency error means that Stripe has seen this key, so an earlier attempt got through.
  if (afterResend.has(error) || error.rawType === "idempotency_error") return { ...told, result: "timeout_unknown" };
  if (verdict.result !== "rejected") return told;
  const passes = error.code === "rate_limit" || error.headers?.["stripe-should-retry"] === "true";
  return passes ? { ...told, result: "rate_limited" } : { ...told, fix: FIXES[error.statusCode] };
}

async function create(stripe: Stripe, params: Params, options: Options, attempt: Attempt): Promise<Refund> {
  const { idempotencyKey, metadata } = attempt;
  // Even with retries off, the client sends a request again when its connection closes.
  let sendings = 0;
  const count = (request: Stripe.RequestEvent) => {
    if (request.idempotency_key === idempotencyKey) sendings++;
  };
  stripe.on("request", count);
  try {
    const tagged = { ...params, metadata: { ...params.metadata, ...metadata } };
    return await stripe.refunds.create(tagged, { ...options, idempotencyKey, maxNetworkRetries: 0 });
  } catch (error) {
    if (sendings > 1) afterResend.add(error as object);
    throw error;
  } finally {
    stripe.off("request", count);
  }
}

/** Under a key that it has seen, Stripe repeats its first reply, though that refund may have failed since. */
async function asItStands(stripe: Stripe, refund: Refund, options: Options): Promise<Refund> {
  if (refund.lastResponse.headers["idempotent-replayed"] !== "true") return refund;
  return stripe.refunds.retrieve(refund.id, {}, options).catch((cause) => {
    // Not Stripe's own error, whose status would pass for a refusal of the refund.
    throw new Error(`Stripe repeated an earlier reply, and refund ${refund.id} could not be read`, { cause });
  });
}

/** Stripe cannot search refunds, so this pages through those of the one payment. */
async function find(stripe: Stripe, params: Params, options: Options, inquiry: Inquiry): Promise<Status> {
  const { charge, payment_intent } = params;
  if (!charge && !payment_intent) return { status: "unavailable", reason: "The refund names no charge or payment." };
  let ended: Stripe.Refund | undefined;
  for await (const refund of stripe.refunds.list({ charge, payment_intent, limit: 100 }, options)) {
    if (refund.metadata?.action_id !== inquiry.metadata.action_id) continue;
    if (!hasEnded(refund)) {
      return { status: refund.status === "succeeded" ? "found" : "pending", reference: refund.id, output: refund };
    }
    if (!inquiry.reopened || refund.id === inquiry.reference) ended = refund;
  }
  return ended ? { status: "rejected", reason: whyEnded(ended) } : { status: "not_found" };
}

/** A guarded Stripe refund: it passes the key and metadata, classifies each reply, and finds a refund that got lost. */
export function guardStripeRefund<Input = Params>(
  source: StripeSource,
  options: StripeRefundOptions<Input> = {},
): Guarded<Input, Refund> {
  const {
    name = { tool: "stripe", operation: "create_refund" },
    params = (input: Input) => input as Params,
    stripeAccount,
    deedbook: client = deedbook,
    ...guardOptions
  } = options;
  const stripe = () => (typeof source === "function" ? source() : source);
  const request = stripeAccount ? { stripeAccount } : undefined;
  const run: Run<Input, Refund> = async (input, attempt) =>
    asItStands(stripe(), await create(stripe(), params(input), request, attempt), request);
  const check = (input: Input, inquiry: Inquiry) => find(stripe(), params(input), request, inquiry);
  return client.guard(name, run, { destination: "stripe", check, classify, classifyError, ...guardOptions });
}
