import { onTestFinished } from "vitest";
import { CATALOGUE, REFUND, REFUND_SCOPE } from "@/cli/drills/catalogue";
import { stripeRefund } from "@/cli/drills/refunds";
import { applyCatalogue } from "@/lib/server/features/catalogue/catalogue";
import { Deedbook } from "@/sdk/src";
import { FakeProvider } from "@/sdk/src/testing";
import { openTestInstall, scratchFolder } from "../../support/install";
import { newWorkspace } from "../../support/people";
import { startApi } from "../../support/server";

await openTestInstall();
export const api = await startApi();

export { REFUND };
export const [REFUND_ENTRY] = CATALOGUE.tools;
const ORDERS_ENTRY = { tool: "get_order", kind: "read", review_mode: "sample" };
/** A rule allows the first, and the second needs a person. */
export const SMALL = { payment_id: "pi_1", amount: 1200, currency: "USD" };
export const LARGE = { payment_id: "pi_2", amount: 4800, currency: "USD" };

/** A workspace, its approver, a provider that ignores idempotency keys, and clients whose network can be cut. */
export async function openShop({ tools = [REFUND_ENTRY, ORDERS_ENTRY], honoursKeys = false } = {}) {
  const team = await newWorkspace();
  const apply = (entries, more = {}) => applyCatalogue(team.operator, { tools: entries, ...more });
  await apply(tools);
  const newKey = async (can = undefined, scopes = [REFUND_SCOPE]) => (await team.key(can, scopes)).token;
  const [key, approver] = [await newKey(), await team.person("approver")];
  const provider = await FakeProvider.start({ honoursKeys });
  onTestFinished(() => provider.stop());

  const spoolDir = scratchFolder();
  const warnings = [];
  const network = { refuses: (_path) => false, losesReply: (_path) => false, sent: [] };
  async function unreliable(url, request) {
    if (network.refuses(url)) throw new Error("connection refused");
    network.sent.push(request.body ?? "");
    const response = await fetch(url, request);
    if (network.losesReply(url)) throw new Error("connection reset");
    return response;
  }
  network.fetch = unreliable;
  /** Each client stands for a process. They share nothing but the spool folder. */
  const client = (options = {}) =>
    new Deedbook({
      url: api.url,
      key,
      spoolDir,
      fetch: unreliable,
      onWarning: (text) => warnings.push(text),
      ...options,
    });
  const deedbook = client();
  const read = async (path) => (await api.get(key, path)).body;

  async function decide(id, decision, more = {}) {
    const { input_hash } = await read(`/actions/${id}`);
    const { status, body } = await api.post(approver.token, `/actions/${id}/decision`, {
      decision,
      input_hash,
      ...more,
    });
    if (status !== 200) throw new Error(body.error.message);
    return body;
  }

  return {
    ...{
      key,
      newKey,
      workspace: team.workspace,
      approver,
      provider,
      spoolDir,
      warnings,
      network,
      client,
      deedbook,
      read,
      apply,
    },
    refund: stripeRefund(deedbook, provider),
    refundWith: (options, by = deedbook) => stripeRefund(by, provider, options),
    approve: (id, edits) => decide(id, "approved", { edits }),
    deny: (id) => decide(id, "denied", { reason: "Not eligible" }),
    waiting: async () => (await read("/actions?state=awaiting_approval")).items,
    events: async (type) => (await read(`/events?order=asc&limit=500&event_type=${type}`)).items,
    paid: () => provider.refunds.map(({ amount }) => amount),
  };
}
