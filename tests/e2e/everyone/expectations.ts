/**
 * Who may call what. It is written out, not read from the permission table, so that a slip in either one shows.
 *
 * who:       the roles, grants and abilities of keys that are let in. A grant's holder also has the support role.
 * own:       it names something of the workspace, so a stranger must be told that there is no such thing.
 * id, query: the path's `[…]` parts and the query. `body` is a POST's or an action's input.
 * unmasks:   it may show a masked address to those who are let in.
 * usedUp:    the first who may act on it leaves nothing for the next.
 * narrowed:  of those let in, only these may act on this very thing, such as a money case or their own export.
 */
const MEMBERS = "support approver finance auditor admin";
const READERS = `${MEMBERS} read`;
const WORKERS = "support approver finance admin";
const REVIEWERS = "support approver auditor admin";
const BOOKS = "finance auditor";
const AUDIT = "auditor admin";

/** Open to all, signed in or not. */
export const PUBLIC = "public";

const reason = "Checked";
const note = "Checked";
const open = (who, more = {}) => ({ who, ...more });
const own = (who, id, more = {}) => ({ who, own: true, id, ...more });
const on = (who, body, more = {}) => ({ who, own: true, body, ...more });

export const api = (world) => ({
  "GET /api/v1/openapi.json": open(PUBLIC),
  // Its signature stands in for a key, and tests/db/finance holds it to that.
  "POST /webhooks/stripe/[workspace]": open(PUBLIC, { id: world.workspace.name }),
  "POST /otlp/v1/traces": open("record admin", { body: { resourceSpans: [] } }),
  "POST /api/v1/events": open("record admin", { body: { events: [] } }),
  "GET /api/v1/client-config": open("gate record"),
  "GET /api/v1/catalogue.schema.json": open(PUBLIC),
  "GET /api/v1/catalogue": open("admin"),
  "PUT /api/v1/catalogue": open("admin", { body: { version: 0, tools: [] } }),
  "POST /api/v1/catalogue/trials": open("admin", { body: { catalogue: { tools: [] }, items: true } }),
  "GET /api/v1/actions": open(READERS),
  "GET /api/v1/traces": open(READERS),
  "GET /api/v1/conversations": open(READERS),
  "GET /api/v1/events": open(READERS, { query: { limit: 500 } }),
  "GET /api/v1/findings": open(READERS),
  "GET /api/v1/lookup": open(READERS, { query: { q: "waiting" } }),
  "GET /api/v1/stats/tools": open(READERS),
  "GET /api/v1/stats/retries": open(READERS, { query: { by: "customer" } }),
  "GET /api/v1/traces/[id]": own(READERS, "ask"),
  "GET /api/v1/actions/[id]": own(`${READERS} gate`, "waiting"),
  "GET /api/v1/findings/[id]": own(READERS, world.finding),
  "POST /api/v1/findings/[id]/resolution": own(WORKERS, world.finding, {
    body: { outcome: "handled", note },
    narrowed: "finance",
  }),
  "POST /api/v1/evidence/reveal": on("evidence", { action_id: "waiting", reason }, { unmasks: true }),
  "POST /api/v1/evidence/contact": on("contact", { conversation_id: "talk", reason }, { unmasks: true }),
  "POST /api/v1/actions": open("gate", { body: { tool: "orders", operation: "get", input: { order_id: "1" } } }),
  "POST /api/v1/actions/[id]/decision": own("approver", "waiting", {
    body: { decision: "approved", input_hash: world.hash },
  }),
  "POST /api/v1/actions/[id]/withdrawal": own("approver", "waiting"),
  "POST /api/v1/actions/[id]/attempts": own("gate", "doomed", { body: { input: {} } }),
  "POST /api/v1/actions/[id]/attempts/[attempt_id]/finish": own("gate", ["running", "first"], {
    body: { result: "timeout_unknown" },
  }),
  "POST /api/v1/actions/[id]/checks": own("gate", "running", { body: { status: "unavailable" } }),
  "POST /api/v1/actions/[id]/resolution": own("approver finance", "running", {
    body: { resolution: "happened", reason },
  }),
  "POST /api/v1/actions/[id]/reopen": own("approver gate", "waiting"),
  "POST /api/v1/actions/[id]/receipt": own("gate", "running"),
  "GET /api/v1/pauses": open(READERS),
  "POST /api/v1/pauses": open("approver admin", { body: { agent: "another", reason } }),
  "DELETE /api/v1/pauses/[id]": own("approver admin", world.pause, { usedUp: true }),
});

export const browser = (world) => ({
  "GET /sign-in": open(PUBLIC),
  "GET /second-factor": open(MEMBERS),
  "GET /welcome/[link]": open(PUBLIC, { id: "spent" }),
  "GET /api/auth/[...nextauth]": open(PUBLIC, { id: "providers" }),
  "POST /api/auth/[...nextauth]": open(PUBLIC, { id: "session" }),
  "GET /": open(MEMBERS),
  "GET /live": open(MEMBERS),
  "GET /no-access": open(MEMBERS),
  "GET /search": open(MEMBERS, { query: { q: "waiting" } }),
  "GET /search/hits": open(MEMBERS, { query: { q: "waiting" } }),
  "GET /approvals": open(MEMBERS, { query: { action: "waiting" } }),
  "GET /actions": open(MEMBERS),
  "GET /events/[seq]": own(MEMBERS, world.exported),
  "GET /traces/[id]": own(MEMBERS, "ask"),
  "GET /traces/[id]/story": own(MEMBERS, "waiting"),
  "GET /conversations": open(MEMBERS),
  "GET /conversations/[id]": own(MEMBERS, "talk"),
  "GET /conversations/[id]/summary": own(MEMBERS, "talk"),
  "GET /findings": open(MEMBERS),
  "GET /findings/csv": open(MEMBERS),
  "GET /findings/[id]": own(MEMBERS, world.finding),
  "GET /questions": open(MEMBERS),
  "GET /questions/[id]": open(MEMBERS, { id: "retries" }),
  "GET /questions/[id]/csv": open(MEMBERS, { id: "retries" }),
  "GET /review": open(REVIEWERS),
  "GET /tools": open(MEMBERS),
  "GET /tools/coverage": open(MEMBERS),
  "GET /tools/limits": open(MEMBERS),
  "GET /tools/limit": open(MEMBERS, { query: { id: "repeated-on-target" } }),
  "GET /tools/versions": open(MEMBERS),
  "GET /tools/entry": open(MEMBERS, { query: { tool: "payments", operation: "create_refund" } }),
  "GET /tools/drafts": open("admin"),
  "GET /connect": open(MEMBERS),
  "POST /connect/upload": open("admin", { query: { name: "empty.jsonl", into: world.workspace.name } }),
  "GET /finance": open(BOOKS),
  "GET /finance/cases": open(BOOKS),
  "GET /finance/cases/export": open(BOOKS),
  "GET /finance/cases/[id]": own(BOOKS, world.finding),
  "GET /finance/report": open(BOOKS),
  "GET /finance/report/export": open(BOOKS, { query: { month: "2026-07" } }),
  "GET /finance/ledger": open(BOOKS),
  "GET /finance/ledger/export": open(BOOKS, { query: { month: "2026-07" } }),
  "GET /finance/close": open(BOOKS),
  "GET /finance/close/journal": open(BOOKS, { query: { month: "2026-07" } }),
  "GET /finance/closes/[month]": open(BOOKS, { id: "2026-07" }),
  "GET /finance/runs/[id]": own(BOOKS, world.run),
  "GET /finance/runs/[id]/export": own(BOOKS, world.run),
  "GET /finance/stripe": open(BOOKS),
  "POST /finance/upload": open("finance"),
  "GET /audit": open(AUDIT),
  "GET /audit/seal": open(MEMBERS),
  "GET /audit/proof": open(AUDIT),
  "GET /audit/erasures": open(AUDIT),
  "GET /audit/erasures/[id]": own(AUDIT, world.erasure),
  "GET /audit/exports/[seq]": own(AUDIT, world.exported, { narrowed: "auditor" }),
  "GET /settings": open(MEMBERS),
  "GET /settings/account": open(MEMBERS),
  "GET /settings/members": open("admin"),
  "GET /settings/keys": open("admin"),
  "GET /settings/notifications": open("admin"),
  "GET /settings/slack": open("admin"),
  "GET /settings/privacy": open("admin"),
  "GET /settings/gate": open("admin"),
});

export const actions = (world) => {
  const [finding, run, destination] = [{ id: world.finding }, { id: world.run }, { id: world.destination }];
  const leaver = { email: world.leaver.email };
  return {
    // Its input is refused after the role check, which saves making two samples.
    "/sample exploreSample": open("admin", { body: null }),
    "/connect makeAgentKey": open("admin"),
    "/connect dismissGroup": open("admin", { body: { id: "0123456789abcdef", count: 1 } }),
    "/evidence openEvidence": on("evidence", { action_id: "waiting", reason }, { unmasks: true }),
    "/evidence openContact": on("contact", { trace_id: "ask", reason }, { unmasks: true }),
    "/approvals uncover": on("approver", { id: "waiting", place: [0] }, { unmasks: true }),
    "/approvals previewRequestEdit": on("approver", { id: "waiting", edits: { "input.amount": 2400 } }),
    "/approvals decideRequest": on("approver", { id: "waiting", decision: "approved", input_hash: world.hash }),
    "/approvals withdrawApproval": on("approver", { id: "waiting" }),
    "/approvals denyRequests": open("approver", { body: { ids: ["doomed"], reason_category: "other", reason } }),
    "/approvals reopenRequest": on("approver", { id: "waiting" }),
    "/approvals resolveUnknown": on("approver finance", { id: "running", resolution: "happened", reason }),
    "/review giveVerdict": on(REVIEWERS, { id: "running", verdict: "fine" }),
    "/findings assign": on(WORKERS, finding),
    "/findings addNote": on(WORKERS, { ...finding, note }),
    "/findings refer": on(WORKERS, finding),
    "/findings resolve": on(WORKERS, { ...finding, outcome: "handled", note }, { narrowed: "finance" }),
    "/findings closeMany": on(WORKERS, { ids: [world.finding], outcome: "handled", note }),
    "/finance discard": on("finance", { id: world.spareRun }),
    "/finance confirmTicked": on("finance", { ...run, pairs: [{ rowId: "row", actionKey: "key", further: false }] }),
    "/finance confirmClear": on("finance", run),
    "/finance pairRow": on("finance", { ...run, rowId: "row", actionId: "running" }),
    "/finance previewPairRow": on("finance", { ...run, rowId: "row", actionId: "running" }),
    "/finance previewPairBack": on("finance", { ...run, rowId: "row" }),
    "/finance takePairBack": on("finance", { ...run, rowId: "row", reason }),
    "/finance previewRunBack": on("finance", run),
    "/finance takeRunBack": on("finance", { ...run, reason }),
    "/finance explain": on("finance", { ...run, part: "only_in_log", reason }),
    "/finance forgetColumns": open("finance", { body: { id: "columns", reason } }),
    "/finance takeOutcomeBack": on("finance", { ...finding, reason }),
    "/finance signOff": open("finance", { body: { id: "2099-01" } }),
    "/finance takeCloseBack": open("finance", { body: { id: "2026-07", reason } }),
    "/finance saveAccountNames": open("finance", { body: { accounts: [], names: [] } }),
    "/finance apply": on("finance", run),
    "/finance addCorrection": on("finance", { ...finding, amount: "1.00", reference: "ch_1" }),
    "/finance takeCorrectionBack": on("finance", { ...finding, actionId: "running", reason }),
    "/finance closeCase": on("finance", { ...finding, outcome: "written_off", note }),
    "/finance saveStripeSecret": open("finance", { body: { secret: "whsec_0123456789abcdefghijklmnopqrstuv" } }),
    "/finance turnStripeOff": open("finance"),
    "/audit startExport": on(AUDIT, { trace: "ask", reason }),
    "/audit verifyNow": open(AUDIT),
    "/tools check": open("admin"),
    "/tools tryOut": open("admin"),
    "/tools save": open("admin"),
    "/tools addDrafts": open("admin"),
    "/pauses namesToPause": open("approver admin"),
    "/pauses startPause": open("approver admin", { body: { agent: "another", reason } }),
    "/pauses resumePause": on("approver admin", { id: world.pause }, { usedUp: true }),
    "/tools restore": on("admin", { version: 1, basedOn: 0 }),
    "/settings/gate openGateAction": open("admin", { body: { reason } }),
    "/settings/account makeToken": open(MEMBERS, { body: { name: "Script" } }),
    "/settings/account revokeToken": on(MEMBERS, { id: world.token }, { narrowed: "admin" }),
    "/settings/account setPassword": open(MEMBERS),
    "/second-factor begin": open(MEMBERS),
    "/second-factor finish": open(MEMBERS),
    "/second-factor remove": open(MEMBERS),
    // Its input is refused after the role check, or it would close the workspace to the calls that follow.
    "/settings/members requireFactor": open("admin", { body: null }),
    "/settings/members askToWaiveFactor": open("admin", { body: { reason } }),
    "/settings/keys makeKey": open("admin", { body: { can: ["read"] } }),
    "/settings/keys revokeKey": on("admin", { id: world.key }),
    "/settings/members invite": open("admin", { body: { email: `new-${world.leaver.email}`, roles: ["support"] } }),
    "/settings/members editMember": on("admin", { ...leaver, roles: ["finance"] }),
    "/settings/members makeLink": on("admin", leaver),
    "/settings/members disable": on("admin", leaver),
    "/settings/notifications add": open("admin"),
    "/settings/notifications forbid": open("admin", { body: { regions: "us" } }),
    "/settings/notifications edit": on("admin", { ...destination, name: "Ops", region: "eu", topics: ["erasures"] }),
    "/settings/notifications sendTest": on("admin", destination),
    "/settings/notifications retry": on("admin", destination),
    "/settings/notifications remove": on("admin", destination),
    // These are refused after the role check: the tokens for their form, and the rest since no app is connected.
    "/settings/slack connect": open("admin"),
    "/settings/slack disconnect": open("admin"),
    "/settings/slack saveCap": open("admin", { body: { cap: "500 USD" } }),
    "/settings/account makeLinkCode": open("approver"),
    "/settings/account unlinkOwn": open(MEMBERS),
    "/settings/slack unlinkMember": on("admin", { id: world.colleague.id }),
    "/settings/privacy previewWho": open("admin", { body: { who: "talk" } }),
    "/settings/privacy askToErase": on("admin", { who: "talk", reason }),
    "/settings/privacy savePeriods": open("admin", { body: { evidence_days: 90, reason } }),
    "/settings/privacy holdTrace": on("admin", { trace: "ask", reason }),
    "/settings/privacy askToRelease": on("admin", { trace: "ask", reason }),
    "/settings/privacy confirmRequest": on("admin", { id: world.requests[0] }),
    "/settings/privacy declineRequest": on("admin", { id: world.requests[1], reason }),
  };
};
