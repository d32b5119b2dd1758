import Stripe from "stripe";
import { expect } from "vitest";
import { EVENT_FIELDS } from "@/lib/domain/event-schema";
import { withdraw } from "@/lib/server/core/gate";
import { BODIES } from "@/lib/server/core/gate/calls";
import { revealContact } from "@/lib/server/features/evidence/contact";
import { revealEvidence } from "@/lib/server/features/evidence/reveal";
import { recordCorrection } from "@/lib/server/features/finance/case-work";
import { reconcileFile } from "@/lib/server/features/finance/reconcile";
import { setStripeSecret } from "@/lib/server/features/finance/stripe";
import { listFindings } from "@/lib/server/features/findings/list";
import { noteFinding, resolveFinding } from "@/lib/server/features/findings/work";
import { pause, resume } from "@/lib/server/features/pauses/pauses";
import { placeHold, releaseHold } from "@/lib/server/features/privacy/holds";
import { reviewTrace } from "@/lib/server/features/review/verdicts";
import { Deedbook, withContext } from "@/sdk/src";
import { importContent, jsonLines } from "../../support/imports";
import { scratchFolder } from "../../support/install";
import { genAiTool, pairs, request, span } from "../../support/spans";
import { fileWith } from "../finance/books";
import { exportLines } from "./support";

// Sends one customer's data through every way in. Each `way` returns how to send it, so that it can be sent again.

export const CUSTOMER = "cus_planted_77";
/** Stored nowhere, not even encrypted. The last two are known only by their field or their place. */
export const SECRETS = {
  key: `sk_live_${"Plant3d0".repeat(3)}`,
  card: "4242424242424242",
  password: "plantedpassword",
  thought: "plantedthought",
};
/** Stored only as evidence. */
export const CONTACT = { email: "zephyrine.q@example.com", phone: "+1 415 555 0173", address: "9 Plantedgrove Lane" };
/** No detector knows a name, so it is in the detail until it is erased. */
export const NAME = "Quillfeather";

const DETECTABLE = `${SECRETS.key} ${SECRETS.card} ${CONTACT.email} ${CONTACT.phone}`;
const TEXT = `${NAME} ${DETECTABLE}`;
const PAYLOAD = {
  remark: TEXT,
  password: SECRETS.password,
  email: CONTACT.email,
  nested: [
    {
      "http.headers.authorization": SECRETS.password,
      address: CONTACT.address,
      body: JSON.stringify({ password: SECRETS.password }),
    },
  ],
  [CONTACT.email]: "as a name",
  [SECRETS.key]: "as a name",
};

/** These are sealed in the envelope for good, so a name in them is the sender's to avoid. Detectors still apply. */
const LABELS = new Set([
  "tool",
  "operation",
  "external_reference",
  "policy_rule",
  "policy_version",
  "reason_category",
  "code",
]);
const agent = { id: DETECTABLE, version: DETECTABLE, model: DETECTABLE, prompt_version: DETECTABLE };
const SHAPED = {
  ...Object.fromEntries(["input", "output", "error", "metadata", "unknown_field"].map((field) => [field, PAYLOAD])),
  ...{ agent, to_agent: agent, approver: { id: DETECTABLE, role: DETECTABLE }, scopes: [DETECTABLE] },
  ...{ actor: { type: TEXT, id: TEXT }, context_refs: [TEXT, PAYLOAD] },
};
const plantFor = (field) => SHAPED[field] ?? (LABELS.has(field) ? DETECTABLE : TEXT);

const REFUND = { tool: "payments", operation: "create_refund" };
const refundOf = (id) => ({
  ...PAYLOAD,
  payment_id: `pay_${id}`,
  order_id: TEXT,
  amount: 500,
  currency: "USD",
  api_key: SECRETS.password,
  note: TEXT,
});
const theirs = (way) => ({ conversation_id: `conv_${way}_${NAME}`, customer_id: CUSTOMER });

/** One event for each field. Those that refuse text, such as `result`, try the paths of errors. */
const eventsFor = (way) =>
  [...Object.keys(EVENT_FIELDS), "unknown_field"].map((field) => ({
    event_id: `${way}_${field}`,
    event_type: "tool.attempt.finished",
    action_id: `${way}_${field}`,
    result: "succeeded",
    tool: "unlisted",
    ...theirs(way),
    [field]: plantFor(field),
  }));

export async function waysIn(log, api) {
  const key = await log.key(undefined, ["refunds:write"]);
  const staff = await log.person(["approver", "finance", "admin", "contact", "evidence"]);
  const agentPost = async (path, body) => (await api.post(key.token, path, body)).body;
  const propose = (id, more = {}) =>
    agentPost("/actions", { action_id: id, ...REFUND, input: refundOf(id), ...theirs("gate"), ...more });
  const begin = (id, more = {}) =>
    agentPost(`/actions/${id}/attempts`, { attempt_id: "1", input: refundOf(id), ...more });
  const finish = (id, more = {}) =>
    agentPost(`/actions/${id}/attempts/1/finish`, { result: "timeout_unknown", ...more });
  const check = (id, more = {}) => agentPost(`/actions/${id}/checks`, { status: "found", ...more });
  const decide = async (id, more) => {
    const { input_hash } = await propose(id, {
      input: { payment_id: `pay_${id}`, amount: 4800, currency: "USD", memo: NAME },
    });
    return api.post(staff.token, `/actions/${id}/decision`, { input_hash, reason: TEXT, ...more });
  };
  const webhookSecret = `whsec_${"test".repeat(8)}`;
  await setStripeSecret(staff, webhookSecret);

  const machines = {
    async events() {
      const { accepted, duplicates } = await agentPost("/events", { events: eventsFor("events") });
      expect(accepted + duplicates).toBeGreaterThan(45);
      const headers = { authorization: `Bearer ${key.token}`, "content-type": "application/json" };
      await fetch(`${api.url}/api/v1/events`, { method: "POST", headers, body: `{"events": ${TEXT}` });
      await api.get(key.token, `/lookup?q=${encodeURIComponent(TEXT)}`);
    },

    async gate() {
      const steps = { propose, begin, finish, check };
      for (const [step, send] of Object.entries(steps)) {
        for (const field of [...BODIES[step].required, ...BODIES[step].optional]) {
          const id = `gate_${step}_${field}`;
          for (const earlier of Object.keys(steps).slice(0, Object.keys(steps).indexOf(step))) await steps[earlier](id);
          await send(id, { [field]: plantFor(field) });
        }
      }
      await agentPost("/actions/gate_check_reason/receipt", {});
    },

    async import() {
      const call = {
        id: "call_1",
        type: "function",
        function: { name: "find_user", arguments: JSON.stringify(PAYLOAD) },
      };
      const openAi = [
        { role: "system", content: `${SECRETS.thought} ${TEXT}` },
        { role: "user", name: NAME, content: TEXT },
        { role: "assistant", content: TEXT, reasoning_content: SECRETS.thought, tool_calls: [call] },
        { role: "tool", tool_call_id: "call_1", content: `Error: ${TEXT}` },
      ];
      const anthropic = [
        { role: "user", content: [{ type: "text", text: TEXT }] },
        {
          role: "assistant",
          content: [
            { type: "thinking", thinking: SECRETS.thought },
            { type: "tool_use", id: "t", name: "find_user", input: PAYLOAD },
          ],
        },
        { role: "user", content: [{ type: "tool_result", tool_use_id: "t", content: JSON.stringify(PAYLOAD) }] },
      ];
      const transcripts = [
        { id: `chat_1_${NAME}`, messages: openAi, metadata: PAYLOAD },
        { id: `chat_2_${NAME}`, messages: anthropic },
      ];
      for (const records of [eventsFor("import"), transcripts]) {
        const { accepted, duplicates } = await importContent(
          log.operator,
          `${jsonLines(records)}{${TEXT}\n`,
          `${TEXT}.jsonl`,
        );
        expect(accepted + duplicates).toBeGreaterThanOrEqual(5);
      }
    },

    async otlp() {
      const root = {
        "gen_ai.conversation.id": `otlp_${NAME}`,
        "gen_ai.agent.name": DETECTABLE,
        "gen_ai.request.model": DETECTABLE,
        "user.id": CUSTOMER,
      };
      const prompts = {
        "gen_ai.input.messages": SECRETS.thought,
        "gen_ai.system_instructions": SECRETS.thought,
        "input.value": SECRETS.thought,
      };
      const call = {
        "gen_ai.tool.call.id": TEXT,
        "gen_ai.tool.call.arguments": JSON.stringify(PAYLOAD),
        "gen_ai.tool.call.result": PAYLOAD,
        "error.type": TEXT,
        other: TEXT,
      };
      const exception = {
        name: "exception",
        attributes: pairs({ "exception.message": TEXT, "exception.stacktrace": TEXT }),
      };
      const body = request(
        span(1, { ...root, ...prompts }, { name: TEXT }),
        span(2, genAiTool(DETECTABLE, call), {
          parent: 1,
          name: TEXT,
          status: { code: 2, message: TEXT },
          events: [exception],
        }),
      );
      body.resourceSpans[0].resource.attributes = pairs({ "service.name": DETECTABLE, ...PAYLOAD });
      const headers = { authorization: `Bearer ${key.token}`, "content-type": "application/json" };
      expect(
        (await fetch(`${api.url}/otlp/v1/traces`, { method: "POST", headers, body: JSON.stringify(body) })).status,
      ).toBe(200);
    },

    async sdk() {
      const deedbook = new Deedbook({ url: api.url, key: key.token, spoolDir: scratchFolder(), onWarning: () => {} });
      await withContext({ ...theirs("sdk"), trace_id: `sdk_${NAME}`, on_behalf_of: TEXT }, async () => {
        deedbook.message("customer", TEXT);
        await deedbook.guard(REFUND, async () => ({ ...PAYLOAD, id: "rf_sdk" }))(refundOf("sdk"), {
          action_id: "sdk_1",
        });
        await deedbook
          .observe("unlisted", () => Promise.reject(new Error(TEXT)))(PAYLOAD)
          .catch(() => {});
      });
      await deedbook.flush();
    },

    async statements() {
      await propose("paid");
      await begin("paid");
      await finish("paid");
      const header =
        "balance_transaction_id,created_utc,currency,gross,reporting_category,description,source_id,charge_id,customer_email,customer_name,refund_metadata[action_id],refund_metadata[note]";
      const now = new Date().toISOString().slice(0, 19).replace("T", " ");
      const row = (id, charge, action) =>
        [`txn_${id}`, now, "usd", "-5.00", "refund", TEXT, id, charge, CONTACT.email, NAME, action, TEXT].join();
      const rows = [
        row("rf_paid_1", "pay_paid", "paid"),
        row("rf_paid_2", "pay_paid", "paid"),
        row("rf_other", "pay_other", TEXT),
        row(DETECTABLE, DETECTABLE, ""),
        row(SECRETS.key, CONTACT.email, ""),
      ];
      await reconcileFile(
        staff,
        fileWith([`Statement of ${TEXT}`, header, ...rows].join("\n"), `${NAME} ${CONTACT.email}.csv`),
      );
    },

    async webhooks() {
      const free = {
        description: TEXT,
        reason: TEXT,
        failure_reason: TEXT,
        instructions_email: CONTACT.email,
        receipt_number: TEXT,
      };
      for (const [id, charge, action_id] of [
        ["rf_paid_3", "pay_paid", "paid"],
        ["rf_unknown", "pay_unknown", TEXT],
        [SECRETS.key, CONTACT.email, TEXT],
      ]) {
        for (const status of ["succeeded", "failed"]) {
          const object = {
            object: "refund",
            id,
            charge,
            status,
            amount: 500,
            currency: "usd",
            created: 1784106060,
            ...free,
            metadata: { ...PAYLOAD, action_id, trace_id: TEXT },
          };
          const payload = JSON.stringify({
            id: `evt_${id}_${status}`,
            object: "event",
            type: "refund.updated",
            data: { object },
          });
          const headers = {
            "stripe-signature": Stripe.webhooks.generateTestHeaderString({ payload, secret: webhookSecret }),
          };
          const reply = await fetch(`${api.url}/webhooks/stripe/${log.workspace.name}`, {
            method: "POST",
            headers,
            body: payload,
          });
          if (id.startsWith("rf_")) expect([reply.status, await reply.text()]).toEqual([200, expect.anything()]);
        }
      }
    },
  };

  async function people() {
    expect((await decide("denied", { decision: "denied", reason_category: "other" })).status).toBe(200);
    expect((await decide("edited", { decision: "approved", edits: { "input.memo": `${NAME} again` } })).status).toBe(
      200,
    );
    await decide("withdrawn", { decision: "approved" });
    await withdraw(staff, "withdrawn", TEXT);
    const resolution = { resolution: "happened", reason: TEXT, external_reference: DETECTABLE };
    expect((await api.post(staff.token, "/actions/gate_finish_fix/resolution", resolution)).status).toBe(200);
    const [{ id }] = (await listFindings(staff, { kind: "duplicate_effect", status: "open" })).items;
    await noteFinding(staff, id, TEXT);
    await recordCorrection(staff, id, { amount: "5.00", reference: DETECTABLE });
    await resolveFinding(staff, id, { outcome: "recovered", note: TEXT });
    await reviewTrace(staff, "paid", "wrong", TEXT);
    await revealEvidence(staff, { action_id: "paid", reason: TEXT });
    await revealContact(staff, { conversation_id: theirs("gate").conversation_id, reason: TEXT });
    const paused = await pause(staff, { agent: DETECTABLE, tenant_id: CUSTOMER, reason: TEXT });
    await resume(staff, paused.id, `${CUSTOMER} ${TEXT}`);
    await placeHold(staff, "paid", TEXT);
    await releaseHold(log.operator, "paid", TEXT);
    await exportLines(staff, { trace: "paid" }, TEXT);
  }

  return { machines, people };
}
