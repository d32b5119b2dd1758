import { readFileSync } from "node:fs";
import { URI } from "otpauth";
import { sql } from "@/db/client";
import { DAY_MS } from "@/lib/domain/durations";
import { begin, decide, finish, propose } from "@/lib/server/core/gate";
import { recordEvents } from "@/lib/server/core/record/record";
import { createToken } from "@/lib/server/features/access/credentials";
import { requireSecondFactor } from "@/lib/server/features/access/factor-policy";
import { hashPassword } from "@/lib/server/features/access/passwords";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { closeCase, recordCorrection } from "@/lib/server/features/finance/case-work";
import { CARRIED, closeMonth } from "@/lib/server/features/finance/close";
import { confirmClearPairs } from "@/lib/server/features/finance/pairs";
import { applyRun } from "@/lib/server/features/finance/reconcile";
import { setStripeSecret } from "@/lib/server/features/finance/stripe";
import { draftFromUpload } from "@/lib/server/features/finance/uploads";
import { listFindings } from "@/lib/server/features/findings/list";
import { markIncident } from "@/lib/server/features/incidents/marks";
import { editIncident, openIncident } from "@/lib/server/features/incidents/work";
import { beginLink, finishLink, unlink } from "@/lib/server/features/notifications/slack/links";
import { connectSlack } from "@/lib/server/features/notifications/slack/setup";
import { atTime } from "@/lib/server/platform/clock";
import { closeGate } from "@/lib/server/runtime/backup/closed-gate";
import { caseJson, caseLines, casePath } from "../../support/cases";
import { importContent, jsonLines } from "../../support/imports";
import { newSlackApp } from "../slack-app";

/**
 * Every form, by the server action or upload that it sends. Each entry is given a world of its own, and says:
 *
 * as:     the roles of the two people who use it.
 * at:     its page. `steps` are the buttons that lead to it there, and `press` is its own.
 * values: what its author types, by the fields' names. Any other required field is filled in with words.
 * stale:  what happens when it is sent after a colleague has sent the same form, with the values in `theirs`:
 *         REFUSED, in place, or TAKEN, because it overwrites nothing. `meanwhile` stands in for that colleague.
 */
export const REFUSED = "refused";
const TAKEN = "taken";

const PASSWORD = "correct horse battery";
const STRIPE_SECRET = `whsec_${"test".repeat(8)}`;

const form = (as, stale, describe) => ({ as: as.split(" "), stale, describe });

const fill = (label, text) => (page) => page.getByLabel(label).first().fill(text);
const tick = (label) => (page) => page.getByLabel(label).first().check();

const request = (id) => `/approvals?action=${id}`;
const JULY = "/finance/close?month=2026-07";
const ROCKET = { tool: "launch_rocket", input: {} };
const ENTRY = "/tools/entry?tool=payments&operation=create_refund";

/** One that is not about money, so that support may work on it. */
async function plainFinding({ operator }) {
  const { items } = await listFindings(operator, { kind: ["unresolved_unknown"] });
  return `/findings/${items[0].id}`;
}

/** An applied statement with two rows that only a person can pair. */
async function runWithSuggestions({ operator, people }) {
  await recordEvents(operator, caseLines("month.jsonl"));
  const rows = `balance_transaction_id,created,currency,gross,reporting_category,charge_id
txn_1,2026-07-15 09:01:00,usd,-48.00,refund,pay_plain
txn_2,2026-07-15 15:00:00,usd,-48.00,refund,pay_unknown
txn_3,2026-07-15 16:00:00,usd,-7.00,refund,pay_nobody`;
  const draft = await draftFromUpload(people.finance.caller, [Buffer.from(rows)], {});
  return `/finance/runs/${(await applyRun(people.finance.caller, draft.id)).id}`;
}

const unpairedRow = async (world) => ({
  at: `${await runWithSuggestions(world)}?show=only_at_provider`,
  steps: [/^Choose action/],
});

async function runWithPair(world) {
  const at = await runWithSuggestions(world);
  await confirmClearPairs(world.people.finance.caller, at.split("/").at(-1), {});
  return at;
}

async function withPasswords(...people) {
  const hash = await hashPassword(PASSWORD);
  for (const { id } of people) await sql()`update users set password_hash = ${hash} where id = ${id}`;
}

const provePassword = async (page) => {
  await page.getByLabel("Your password").fill(PASSWORD);
  await page.keyboard.press("Enter");
};

async function typeAppCode(page) {
  const app = URI.parse(await page.locator("a[href^=otpauth]").getAttribute("href"));
  await page.getByLabel("The code that it shows").fill(app.generate());
}

const approvals = {
  "/approvals decideRequest": form("approver", REFUSED, () => ({
    at: request("waiting"),
    steps: [/^Deny\b/],
    press: /^Deny /,
    values: { reason_category: "other" },
  })),
  "/approvals previewRequestEdit": form("approver", TAKEN, () => ({
    at: request("waiting"),
    steps: [/^Edit/],
    press: "Review the edit",
    values: { "input.amount": "24" },
  })),
  "/approvals uncover": form("approver", TAKEN, () => ({ at: request("waiting"), press: /^Uncover email/ })),
  // It denies what still waits, and says how many it passed over.
  "/approvals denyRequests": form("approver", TAKEN, () => ({
    at: request("waiting"),
    steps: [tick("Select all"), /^Deny \d+…/],
    press: /^Deny \d+ requests/,
    values: { reason_category: "other" },
  })),
  "/approvals withdrawApproval": form("approver", REFUSED, async (world, author) => {
    const { action_id, input_hash } = await propose(world.keys.gate, ROCKET);
    await decide(author, action_id, { decision: "approved", input_hash });
    return {
      at: request(action_id),
      press: /^Withdraw/,
      meanwhile: () => begin(world.keys.gate, action_id, { input: {} }),
    };
  }),
  "/approvals reopenRequest": form("approver", REFUSED, async (world) => {
    const { action_id } = await propose(world.keys.gate, ROCKET);
    await atTime(Date.now() + 40 * DAY_MS, () => begin(world.keys.gate, action_id, { input: {} })).catch(() => {});
    return { at: request(action_id), press: "Ask again" };
  }),
  "/approvals resolveUnknown": form("finance", REFUSED, async (world) => {
    await finish(world.keys.gate, "running", "first", { result: "timeout_unknown" });
    return { at: "/traces/ask", press: "Record the outcome" };
  }),
};

const findings = {
  "/findings assign": form("support", REFUSED, async (world, author, colleague) => ({
    at: await plainFinding(world),
    press: "Assign",
    values: { owner: author.id },
    theirs: { owner: colleague.id },
  })),
  "/findings addNote": form("support", TAKEN, async (world) => ({
    at: await plainFinding(world),
    press: "Add the note",
  })),
  "/findings refer": form("support", REFUSED, async (world) => ({
    at: await plainFinding(world),
    steps: ["Send to finance"],
    press: "Send it",
  })),
  "/findings resolve": form("finance", REFUSED, (world) => ({
    at: `/findings/${world.finding}`,
    steps: [/^Resolve$/],
    press: "Resolve the finding",
  })),
  // It closes what is still open, and says how many it passed over.
  "/findings closeMany": form("finance", TAKEN, () => ({
    at: "/findings",
    steps: [tick(/^Select/), "Close selected"],
    press: /^Close \d/,
  })),
  "/review giveVerdict": form("support", REFUSED, () => ({ at: "/review?action=running", press: /^Fine/ })),
  "/evidence openEvidence": form("evidence", TAKEN, () => ({
    at: "/traces/ask",
    steps: ["Open evidence"],
    press: "Open evidence",
  })),
  "/evidence openContact": form("contact", TAKEN, () => ({
    at: "/traces/ask",
    steps: ["Show contact details"],
    press: "Show contact details",
  })),
};

const finance = {
  "POST /finance/upload": form("finance", TAKEN, () => ({
    at: "/finance",
    press: "Show a dry run",
    values: { file: { name: "july.csv", mimeType: "text/csv", buffer: readFileSync(casePath("month.csv")) } },
  })),
  "/finance discard": form("finance", REFUSED, (world) => ({ at: `/finance/runs/${world.run}`, press: "Discard" })),
  // It leads to the run that the colleague applied, and adds nothing.
  "/finance apply": form("finance", TAKEN, (world) => ({
    at: `/finance/runs/${world.run}`,
    press: "Apply to the log",
  })),
  "/finance confirmTicked": form("finance", REFUSED, async (world) => ({
    at: await runWithSuggestions(world),
    steps: [tick(/^Line 3 is/)],
    press: /^Confirm \d+ ticked/,
  })),
  "/finance previewPairRow": form("finance", TAKEN, async (world) => ({
    ...(await unpairedRow(world)),
    press: "Show what would change",
    values: { actionId: "act_unknown_1" },
  })),
  "/finance pairRow": form("finance", REFUSED, async (world) => {
    const { at, steps } = await unpairedRow(world);
    return { at, steps: [...steps, fill("Action id", "act_unknown_1"), "Show what would change"], press: /^Pair / };
  }),
  "/finance takePairBack": form("finance", REFUSED, async (world) => ({
    at: `${await runWithPair(world)}?show=matched`,
    steps: [/^Take back the pair/],
    press: /^Take back the pair$/,
  })),
  "/finance takeRunBack": form("finance", REFUSED, async (world) => ({
    at: await runWithSuggestions(world),
    steps: [/^Take back$/],
    press: "Take back the run",
  })),
  "/finance explain": form("finance", REFUSED, async (world) => ({
    at: await runWithSuggestions(world),
    steps: [/^Explain /],
    press: /^Explain \d/,
  })),
  "/finance forgetColumns": form("finance", REFUSED, async ({ people: { finance } }) => {
    const mapping = { time: "At", amount: "Sum", fixed_currency: "USD", refunds: "all" };
    const draft = await draftFromUpload(finance.caller, [Buffer.from("At,Sum\n2026-07-20,7.00")], { mapping });
    await applyRun(finance.caller, draft.id);
    return { at: "/finance", steps: [/^Forget$/], press: "Forget the mapping" };
  }),
  "/finance takeOutcomeBack": form("finance", REFUSED, async (world, author) => {
    await closeCase(author, world.finding, { outcome: "written_off", reason: "Too small" });
    return { at: `/finance/cases/${world.finding}`, steps: ["Take back the outcome"], press: "Take back the outcome" };
  }),
  "/finance takeCorrectionBack": form("finance", REFUSED, async (world, author) => {
    await recordCorrection(author, world.finding, { amount: "1.00", reference: "ch_1" });
    return { at: `/finance/cases/${world.finding}`, steps: ["Take back ch_1"], press: "Take back the correction" };
  }),
  "/finance signOff": form("finance", REFUSED, () => ({ at: JULY, press: /^Sign off/ })),
  "/finance takeCloseBack": form("finance", REFUSED, async (_world, author) => {
    await closeMonth(author, "2026-07", { carry: CARRIED, note: "Known" });
    return { at: JULY, steps: ["Open it again"], press: /^Open July/ };
  }),
  "/finance saveAccountNames": form("finance", REFUSED, () => ({
    at: JULY,
    steps: [
      (page) => page.getByText("Name these accounts").click(),
      (page, words) => page.locator('[name="names[]"]').first().fill(words),
    ],
    press: "Save the names",
  })),
  "/finance addCorrection": form("finance", REFUSED, (world) => ({
    at: `/finance/cases/${world.finding}`,
    steps: ["Record a correction"],
    press: "Record correction",
    values: { amount: "1.00", reference: "ch_1" },
    theirs: { amount: "2.00", reference: "ch_1" },
  })),
  "/finance closeCase": form("finance", REFUSED, (world) => ({
    at: `/finance/cases/${world.finding}`,
    press: /^Close .* case/,
  })),
  "/finance saveStripeSecret": form("finance", REFUSED, () => ({
    at: "/finance/stripe",
    press: /the secret$/,
    values: { secret: STRIPE_SECRET },
  })),
  "/finance turnStripeOff": form("finance", REFUSED, async (world, _author, colleague) => {
    await setStripeSecret(world.operator, STRIPE_SECRET);
    return {
      at: "/finance/stripe",
      press: /^Turn off/,
      meanwhile: () => setStripeSecret(colleague, `${STRIPE_SECRET}new`),
    };
  }),
};

const editConsequence = (page, words) =>
  page
    .getByLabel(/^Consequence/)
    .first()
    .fill(words);

const tools = {
  "/tools tryOut": form("admin", TAKEN, () => ({ at: ENTRY, steps: [editConsequence], press: "Try on past actions" })),
  "/tools save": form("admin", REFUSED, () => ({ at: ENTRY, steps: [editConsequence], press: /^Save as version/ })),
  "/tools addDrafts": form("admin", REFUSED, async (world) => {
    await propose(world.keys.gate, ROCKET);
    return { at: "/tools/drafts", press: "Add the ticked tools" };
  }),
  "/tools restore": form("admin", REFUSED, async ({ operator }, _author, colleague) => {
    const applyFirst = (caller, count) =>
      applyCatalogue(caller, { tools: caseJson("tools.json").tools.slice(0, count) });
    await applyFirst(operator, 2);
    return {
      at: "/tools/versions?version=1&restore=1",
      press: /^Restore it/,
      meanwhile: () => applyFirst(colleague, 1),
    };
  }),
  "/pauses startPause": form("approver", TAKEN, () => ({
    at: "/",
    steps: ["Pause changes"],
    press: /^Pause /,
    values: { agent: "mine" },
    theirs: { agent: "theirs" },
  })),
  "/pauses resumePause": form("approver", REFUSED, () => ({ at: "/", steps: [/^Resume /], press: /^Resume$/ })),
  // It dismisses only as many as it showed.
  "/connect dismissGroup": form("admin", TAKEN, async ({ operator }) => {
    await importContent(operator, jsonLines([{ messages: [{ role: "assistant", content: [{ type: "acme_run" }] }] }]));
    return { at: "/connect", press: "Dismiss" };
  }),
  "/connect makeAgentKey": form("admin", TAKEN, () => ({ at: "/connect", press: "Make a key" })),
};

const manage = ({ leaver }) => ({ at: "/settings/members", steps: [`Manage ${leaver.email}`] });
const destination = { at: "/settings/notifications", steps: [/^Edit /] };

async function withSlack({ operator }, at) {
  await connectSlack(operator, newSlackApp().tokens);
  return { at };
}

const settings = {
  "/settings/members invite": form("admin", REFUSED, ({ leaver }) => ({
    at: "/settings/members",
    steps: ["Add a member"],
    press: "Add and make a link",
    values: { email: `new-${leaver.email}`, "roles[]": "support" },
  })),
  "/settings/members editMember": form("admin", REFUSED, (world) => ({
    ...manage(world),
    press: "Save access",
    values: { groups: "night" },
    theirs: { "roles[]": "finance" },
  })),
  "/settings/members makeLink": form("admin", TAKEN, (world) => ({ ...manage(world), press: /^Make a new sign-in/ })),
  // Nothing may stand in the way of ending access.
  "/settings/members disable": form("admin", TAKEN, (world) => ({ ...manage(world), press: /^Disable/ })),
  "/settings/members requireFactor": form("admin", REFUSED, (_world, _author, colleague) => ({
    at: "/settings/members",
    steps: ["Require a second factor"],
    press: "Require it",
    meanwhile: () => createToken(colleague, colleague),
  })),
  "/settings/members askToWaiveFactor": form("admin", TAKEN, async ({ operator }) => {
    await requireSecondFactor(operator);
    return { at: "/settings/members", steps: ["Stop requiring it"], press: "Ask to stop" };
  }),
  "/settings/keys makeKey": form("admin", TAKEN, () => ({
    at: "/settings/keys",
    steps: ["New key"],
    press: "Make key",
  })),
  "/settings/keys revokeKey": form("admin", TAKEN, () => ({
    at: "/settings/keys",
    steps: [/^Revoke quill/],
    press: "Revoke key",
  })),
  "/settings/account makeToken": form("support", TAKEN, () => ({
    at: "/settings/account",
    steps: ["New token"],
    press: "Make token",
  })),
  "/settings/account revokeToken": form("support", TAKEN, () => ({
    at: "/settings/account",
    steps: [/^Revoke /],
    press: "Revoke token",
  })),
  "/settings/account setPassword": form("support", REFUSED, async (_world, author) => {
    await withPasswords(author);
    const meanwhile = () => sql()`update users set password_hash = 'another' where id = ${author.id}`;
    return { at: "/settings/account", press: "Change password", values: { current: PASSWORD }, meanwhile };
  }),
  "/second-factor begin": form("support", TAKEN, async (_world, ...people) => {
    await withPasswords(...people);
    return { at: "/second-factor", press: "Continue", values: { password: PASSWORD } };
  }),
  "/second-factor finish": form("support", TAKEN, async (_world, ...people) => {
    await withPasswords(...people);
    return { at: "/second-factor", steps: [provePassword, typeAppCode], press: "Turn it on" };
  }),
  "/second-factor remove": form("support", REFUSED, async (world, author) => {
    await sql()`insert into second_factors values (${author.id}, '', 0, '{}')`;
    return {
      at: "/settings/account",
      steps: ["Turn off"],
      press: "Turn it off",
      meanwhile: () => requireSecondFactor(world.operator),
    };
  }),
  "/settings/notifications add": form("admin", TAKEN, (world) => ({
    at: "/settings/notifications",
    steps: ["Add a destination"],
    press: "Add destination",
    values: { url: world.receiver, region: "eu" },
  })),
  "/settings/notifications edit": form("admin", REFUSED, () => ({
    ...destination,
    press: "Save destination",
    values: { name: "Desk" },
    theirs: { "fields[]": "ids" },
  })),
  "/settings/notifications remove": form("admin", REFUSED, () => ({ ...destination, press: "Remove destination" })),
  "/settings/notifications sendTest": form("admin", TAKEN, () => ({
    at: "/settings/notifications",
    press: "Send a test",
  })),
  "/settings/notifications retry": form("admin", TAKEN, async (world) => {
    await sql()`update destinations set stopped_at = now() where id = ${world.destination}`;
    return { at: "/settings/notifications", press: "Try again now" };
  }),
  "/settings/notifications forbid": form("admin", REFUSED, () => ({
    at: "/settings/notifications",
    press: "Save regions",
    values: { regions: "cn" },
    theirs: { regions: "us" },
  })),
  "/settings/slack connect": form("admin", REFUSED, () => ({
    at: "/settings/slack",
    press: "Connect",
    values: newSlackApp().tokens,
  })),
  "/settings/slack saveCap": form("admin", REFUSED, async (world) => ({
    ...(await withSlack(world, "/settings/slack")),
    press: "Save cap",
    values: { cap: "500 USD" },
    theirs: { cap: "50 USD" },
  })),
  "/settings/slack disconnect": form("admin", REFUSED, async (world) => ({
    ...(await withSlack(world, "/settings/slack")),
    steps: ["Disconnect"],
    press: "Disconnect Slack",
  })),
  "/settings/slack unlinkMember": form("admin", REFUSED, async (world) => ({
    ...(await withSlack(world, "/settings/slack")),
    press: `Unlink ${world.colleague.email}`,
  })),
  "/settings/account makeLinkCode": form("approver", TAKEN, async (world) => ({
    ...(await withSlack(world, "/settings/account")),
    press: "Get a link code",
  })),
  "/settings/account unlinkOwn": form("approver", REFUSED, async (world, author) => {
    const page = await withSlack(world, "/settings/account");
    await finishLink(world.operator, { id: "U2", name: "me" }, { email: author.email, code: await beginLink(author) });
    return { ...page, press: "Unlink", meanwhile: () => unlink(world.operator, author.id) };
  }),
  "/settings/helpdesk saveTicketPattern": form("admin", REFUSED, () => ({
    at: "/settings/helpdesk",
    press: "Save the link",
    values: { pattern: "https://help.example.com/tickets/{number}" },
    theirs: { pattern: "https://desk.example.com/{conversation_id}" },
  })),
  "/settings/gate openGateAction": form("admin", REFUSED, async ({ operator }) => {
    await closeGate(operator, {
      backup_at: "2026-07-01T00:00:00.000Z",
      lost_events: 0,
      erasure_journal: true,
      erasures_replayed: 0,
    });
    return { at: "/settings/gate", press: "Open the gate" };
  }),
};

const privacy = {
  "/settings/privacy previewWho": form("admin", TAKEN, () => ({
    at: "/settings/privacy",
    press: /^Preview$/,
    values: { who: "talk" },
  })),
  "/settings/privacy askToErase": form("admin", TAKEN, async ({ operator }) => {
    await recordEvents(operator, [
      { event_type: "message.recorded", conversation_id: "leaving", role: "customer", text: "Bye" },
    ]);
    return {
      at: "/settings/privacy",
      steps: [fill(/^Customer id/, "leaving"), /^Preview$/],
      press: /^Ask a second admin/,
    };
  }),
  "/settings/privacy savePeriods": form("admin", REFUSED, () => ({
    at: "/settings/privacy",
    press: "Save the periods",
    values: { evidence_days: "400" },
    theirs: { evidence_days: "500" },
  })),
  "/settings/privacy holdTrace": form("admin", REFUSED, async (world) => {
    await propose(world.keys.gate, { trace_id: "disputed", ...ROCKET });
    return { at: "/settings/privacy", press: "Hold the trace", values: { trace: "disputed" } };
  }),
  "/settings/privacy askToRelease": form("admin", TAKEN, () => ({
    at: "/settings/privacy",
    steps: [/^Release/],
    press: "Ask to release",
  })),
  "/settings/privacy confirmRequest": form("admin", REFUSED, () => ({
    at: "/approvals",
    steps: [/^Confirm$/],
    press: "Give the access",
  })),
  "/settings/privacy declineRequest": form("admin", REFUSED, () => ({
    at: "/approvals",
    steps: [/^Decline$/],
    press: "Decline the request",
  })),
  "/audit startExport": form("auditor", TAKEN, () => ({ at: "/audit/proof", press: "Export with proofs" })),
  "/audit verifyNow": form("auditor", TAKEN, () => ({ at: "/audit/proof", press: "Verify everything now" })),
};

/** An incident on all of the world's refunds. */
const refunds = async ({ operator }) =>
  (await openIncident(operator, { title: "Refunds", filter: { kind: ["refund"] } })).id;

const onIncident = (as, stale, describe) =>
  form(as, stale, async (world, _author, colleague) => {
    const id = await refunds(world);
    return { at: `/incidents/${id}`, ...(await describe(id, colleague)) };
  });

const markOpen = (by, id) => markIncident(by, id, { of: "action", mark: "corrected" });
const narrow = (by, id) => () => editIncident(by, id, { title: "Fewer", filter: { kind: ["credit"] } });

const incidents = {
  "/review flagTrace": form("support", REFUSED, () => ({
    at: "/traces/ask",
    steps: [/^Flag$/],
    press: "Flag as wrong",
  })),
  "/incidents open": form("support", TAKEN, () => ({ at: "/incidents/new?kind=refund", press: "Open the incident" })),
  "/incidents edit": onIncident("support", REFUSED, () => ({
    steps: ["Edit"],
    press: "Save",
    values: { title: "Mine" },
    theirs: { title: "Theirs" },
  })),
  "/incidents stop": onIncident("approver", REFUSED, (id, colleague) => ({
    steps: ["Pause these changes"],
    press: /^Pause refund/,
    meanwhile: narrow(colleague, id),
  })),
  "/incidents markChosen": onIncident("support", REFUSED, (id, colleague) => ({
    steps: [tick("Select all on this page")],
    press: "No harm",
    meanwhile: () => markOpen(colleague, id),
  })),
  "/incidents markAll": onIncident("support", REFUSED, (id, colleague) => ({
    steps: [/^Mark all/],
    press: /^Mark \d+ changes/,
    meanwhile: narrow(colleague, id),
  })),
  "/incidents takeBack": onIncident("support", TAKEN, async (id, colleague) => {
    await markOpen(colleague, id);
    return { press: /^Take back/ };
  }),
  "/incidents choose": onIncident("support", TAKEN, (id) => ({
    at: `/incidents/${id}?tab=traces`,
    press: "Leave it out",
    values: { trace: "ask" },
  })),
  "/incidents addNote": onIncident("support", TAKEN, () => ({ press: "Add a note" })),
  "/incidents exportContacts": onIncident("evidence", TAKEN, () => ({
    steps: ["With contact details"],
    press: /^Export \d+/,
  })),
  "/incidents changeStatus": onIncident("support", REFUSED, () => ({
    steps: [/^Close$/],
    press: "Close the incident",
  })),
};

export const FORMS = { ...approvals, ...incidents, ...findings, ...finance, ...tools, ...settings, ...privacy };

/** What the browser can send that is not driven above, and why. */
export const NOT_DRIVEN = {
  "POST /api/auth/[...nextauth]": "Signing in and out: failures.spec.ts cuts the network under both.",
  "POST /connect/upload": "It has no form. Choosing a file sends it, and sending it again adds nothing.",
  "/tools check": "It has no form. The editor calls it while one types, and it changes nothing.",
  "/incidents preview": "The same, in the form for a new incident.",
  "/sample exploreSample": "One button, which would make a month of data for each person.",
  "/finance confirmClear": "One button, shown only past a page of suggestions.",
  "/pauses namesToPause": "It has no form. The dialog calls it on opening, and it changes nothing.",
  "/finance previewRunBack": "The same.",
  "/finance previewPairBack": "The same.",
};
