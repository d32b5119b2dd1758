import fc from "fast-check";
import { expect, test } from "vitest";
import { toHits } from "@/components/search/hit";
import { formatMoney } from "@/lib/domain/money";
import { comparisonsOf } from "@/lib/domain/story/conversation";
import { receiptText } from "@/lib/domain/story/reply";
import { tellStory } from "@/lib/domain/story/story";
import * as gate from "@/lib/server/core/gate";
import { recordEvents } from "@/lib/server/core/record/record";
import { listActions } from "@/lib/server/features/reads/action-list";
import { loadTrace } from "@/lib/server/features/reads/trace";
import { lookup } from "@/lib/server/features/search/lookup";
import { openTestInstall } from "../../support/install";
import { refundCall, shopWithTools } from "../../support/shop";
import { SMALL, shop } from "../core/shop";

await openTestInstall();
const team = await shopWithTools();

const usd = (minor) => ({ minor, currency: "USD" });
const at = (second) => new Date(Date.UTC(2026, 6, 15, 9, 0, second)).toISOString();

async function record(events) {
  const dated = events.map((event, index) => ({ occurred_at: at(index), ...event }));
  expect((await recordEvents(team.operator, dated)).rejected).toEqual([]);
}

/** Everything that is said of an action. */
async function wordsOf(id, { operator } = team) {
  const { dossier } = await loadTrace(operator, id);
  const deed = dossier.deeds.find((one) => one.id === id);
  const { verdict, confirmed, reply } = comparisonsOf(dossier, 9).compared.find((one) => one.id === id);
  const [row] = (await listActions(operator, { action_id: id })).items;
  const [hit] = toHits(await lookup(operator, id));
  const receipt = receiptText(deed.action, deed.consequence);
  return {
    headline: tellStory(dossier).headline,
    verdict,
    confirmed,
    reply: reply.text,
    line: row.label,
    hit: hit.title,
    receipt,
    findings: row.findings,
  };
}

const paid = (action_id, payment, amount, more = {}) => ({
  event_type: "tool.attempt.finished",
  action_id,
  ...refundCall(payment, amount),
  result: "succeeded",
  external_reference: `rf_${action_id}`,
  ...more,
});

test("every amount in the headline, the reply, the list, search and the receipt is that of standing effects", async () => {
  const amount = fc.integer({ min: 1, max: 4 }).map((n) => n * 500);
  const effect = fc.record({
    minor: amount,
    // Who says how much it was: the attempt's input, its reply, a later confirmation, or nobody.
    told: fc.constantFrom("input", "reply", "later", "nobody"),
    reversed: fc.constantFrom(false, false, false, true),
  });
  let runs = 0;
  const property = fc.asyncProperty(
    amount,
    fc.array(effect, { minLength: 1, maxLength: 3 }),
    async (asked, effects) => {
      const action_id = `generated_${runs++}`;
      const events = effects.flatMap(({ minor, told, reversed }, n) => {
        const attempt = { action_id, attempt_id: `${n}` };
        const reference = { external_reference: `rf_${action_id}_${n}` };
        const finished = { event_type: "tool.attempt.finished", ...attempt, result: "succeeded", ...reference };
        return [
          { event_type: "tool.attempt.started", ...attempt, ...(told === "input" && refundCall(action_id, minor)) },
          { ...finished, amount: told === "reply" ? usd(minor) : undefined },
          ...(told === "later"
            ? [{ event_type: "effect.confirmed", action_id, ...reference, amount: usd(minor) }]
            : []),
          ...(reversed ? [{ event_type: "effect.reversed", action_id, ...reference }] : []),
        ];
      });
      await record([{ event_type: "action.proposed", action_id, ...refundCall(action_id, asked) }, ...events]);

      const standing = effects
        .filter(({ reversed }) => !reversed)
        .map(({ minor, told }) => (told === "nobody" ? asked : minor));
      const { findings, ...words } = await wordsOf(action_id);
      if (standing.length === 0) return void expect(words.reply).toContain("not in effect");
      const total = standing.reduce((sum, minor) => sum + minor);
      const mayAlsoSay = new Set(standing).size === 1 ? [standing[0]] : [];
      for (const [where, text] of Object.entries(words)) {
        const claims = text.replace(/Asked for: .*|\S+ (that|more than) was asked for|amount asked for was \S+/g, "");
        const allowed = [total, ...(where === "confirmed" ? standing : mayAlsoSay)].map((minor) =>
          formatMoney(usd(minor)),
        );
        const said = claims.match(/\$[\d,]+\.\d\d/g);
        expect(said, `${where}: ${text}`).toContain(allowed[0]);
        expect(
          said.filter((one) => !allowed.includes(one)),
          `${where}: ${text}`,
        ).toEqual([]);
      }
      const flagged = findings.some((kind) =>
        ["amount_mismatch", "payload_mismatch", "duplicate_effect"].includes(kind),
      );
      if (standing.length > 1 || total !== asked) expect(flagged).toBe(true);
      else expect(findings).not.toContain("amount_mismatch");
    },
  );
  await fc.assert(property, { seed: 15, numRuns: 80 });
});

test("a refund that is finished with a smaller amount says so everywhere, and is a finding", async () => {
  const gated = await shop();
  const input = { ...SMALL, amount: 1900 };
  const action = await gated.propose(input, { action_id: "short" });
  await gated.run(action, input, "succeeded", { amount: usd(900), external_reference: "rf_1" });
  expect(await wordsOf("short", gated)).toMatchObject({
    headline: "The $9.00 refund went through, in place of the $19.00 that was asked for.",
    reply: "Your refund of $9.00 has gone through. The reference is rf_1.",
    line: "$9.00 went through · Asked for: Refund $19.00 to payment pay_1",
    findings: ["amount_mismatch"],
  });
  expect((await gate.receipt(gated.agent, "short")).text).toBe(
    "Confirmed: your refund of $9.00. Your reference is rf_1.",
  );
});

test("a receipt holds no masked words", async () => {
  const gated = await shop();
  const input = { to: "mia@example.com", subject: "Hello" };
  const action = await gated.propose(input, { tool: "mail", operation: "send" });
  await gated.decide(action, "approved");
  await gated.run(action, input, "succeeded");
  expect((await gate.receipt(gated.agent, action.action_id)).text).toBe("Confirmed: your email.");
});

test("effects of different amounts give their total, and each amount", async () => {
  await record([
    paid("uneven", "pay_uneven", 1000, { attempt_id: "1" }),
    paid("uneven", "pay_uneven", 1800, { attempt_id: "2", external_reference: "rf_other" }),
  ]);
  expect(await wordsOf("uneven")).toMatchObject({
    headline: "The refund went through twice: $28.00 in all.",
    confirmed: expect.stringContaining("rf_uneven ($10.00, from attempt 1) and rf_other ($18.00, from attempt 2)"),
  });
});

test("twins give their total, or a lower bound when the chain leaves the trace", async () => {
  await record([1, 2, 3].map((n) => paid(`twin${n}`, "pay_twins", 1500, { trace_id: "twins" })));
  expect((await wordsOf("twin2")).verdict).toBe(
    "The same $15.00 refund went through a second time, as a separate action: $30.00 in all.",
  );
  expect((await wordsOf("twin3")).reply).toContain("more than once by mistake: $45.00 in all.");
  await record([paid("twin4", "pay_twins", 1500, { occurred_at: at(50) })]);
  expect((await wordsOf("twin4")).headline).toContain("at least $30.00 in all");
});

test.each([
  [
    1500,
    "Your refund of $15.00 went through at first, but has since been undone, so it is not in effect.",
    "undone it",
  ],
  [
    500,
    "Your refund of $15.00 has gone through. The reference is rf_c500. A correction of $5.00 has since been made.",
    "$5.00",
  ],
])("after a correction of %i, the reply and the headline say so", async (minor, reply, inHeadline) => {
  const correction = { action_id: `undo${minor}`, compensates: `c${minor}`, tool: "billing", amount: usd(minor) };
  await record([paid(`c${minor}`, `pay_c${minor}`, 1500), { event_type: "action.proposed", ...correction }]);
  expect((await wordsOf(`c${minor}`)).reply).toMatch(/has gone through\. The reference is \w+\.$/);
  await record([{ event_type: "effect.confirmed", ...correction, external_reference: `ch_${minor}` }]);
  expect(await wordsOf(`c${minor}`)).toMatchObject({ reply, headline: expect.stringContaining(inHeadline) });
});
