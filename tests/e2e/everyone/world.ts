import { readFileSync } from "node:fs";
import { sql } from "@/db/client";
import { aliasOf } from "@/lib/domain/envelope";
import { GRANTS, ROLES } from "@/lib/domain/permissions";
import { begin, propose } from "@/lib/server/core/gate";
import { recordEvents } from "@/lib/server/core/record/record";
import { createKey, createToken } from "@/lib/server/features/access/credentials";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { draftFromUpload } from "@/lib/server/features/finance/uploads";
import { listFindings } from "@/lib/server/features/findings/list";
import { openIncident } from "@/lib/server/features/incidents/work";
import { addDestination } from "@/lib/server/features/notifications/destinations";
import { pause } from "@/lib/server/features/pauses/pauses";
import { erase } from "@/lib/server/features/privacy/erase";
import { placeHold } from "@/lib/server/features/privacy/holds";
import { prepareExport } from "@/lib/server/features/proof/export";
import { selfGrant } from "@/lib/server/features/two-person/kinds/self-grant";
import { requestChange } from "@/lib/server/features/two-person/requests";
import { keysOf } from "@/lib/server/platform/keys";
import { caseJson, caseLines, casePath } from "../../support/cases";
import { newWorkspace } from "../../support/people";
import { startReceiver } from "../../support/receivers";
import { sessionCookie } from "../fixtures";

/** It is in the workspace's messages, inputs and names, and in no id, so it can only come back by leaking. */
export const CANARY = "quillfeather";

/** Masked everywhere. Only a grant, or an approver's uncovering, may bring it out. */
export const ADDRESS = "hidden.person@example.com";

async function withSession(person) {
  const { name, value } = await sessionCookie(person);
  return { token: person.token, cookie: `${name}=${value}`, caller: person };
}

async function fillLog(team) {
  const { operator } = team;
  await applyCatalogue(operator, caseJson("tools.json"));
  await recordEvents(operator, caseLines("stories.jsonl"));
  const ids = { conversation_id: "talk", trace_id: "ask" };
  await recordEvents(operator, [
    { event_type: "message.recorded", ...ids, role: "customer", text: `Refund my ${CANARY}. I am ${ADDRESS}` },
    { event_type: "message.recorded", conversation_id: "forgotten", role: "customer", text: "Forget me" },
  ]);
  const agent = await team.key(undefined, ["refunds:write"]);
  const refund = (action_id, amount) => {
    const input = { email: ADDRESS, payment_id: `pay_${CANARY}_${amount}`, amount, currency: "USD" };
    return propose(agent, { tool: "payments", operation: "create_refund", action_id, input, ...ids }).then(
      (action) => ({ ...action, input }),
    );
  };
  const running = await refund("running", 1500);
  await begin(agent, "running", { input: running.input, attempt_id: "first", timeout_ms: 600_000 });
  await refund("doomed", 4900);
  return refund("waiting", 4800);
}

/** A workspace with one of everything, a member for each role and grant, a key for each ability, and a stranger. */
export async function makeWorld() {
  const [team, elsewhere] = [await newWorkspace(), await newWorkspace()];
  const { operator, workspace } = team;
  const waiting = await fillLog(team);
  const people = {};
  for (const one of [...ROLES, ...GRANTS]) people[one] = await withSession(await team.person(one));
  const keys = {};
  for (const one of ["gate", "record", "read"]) keys[one] = await team.key([one], ["refunds:write"]);

  const colleague = await team.person("admin", { name: CANARY });
  const statement = readFileSync(casePath("month.csv"), "utf8").split("\n");
  const draft = (lines) =>
    draftFromUpload(people.finance.caller, [Buffer.from(statement.slice(0, lines).join("\n"))], {});
  const request = () =>
    requestChange(colleague, selfGrant, {
      summary: CANARY,
      params: { roles: [], grants: [], groups: [] },
      reason: CANARY,
    });
  process.env.DEEDBOOK_ALLOW_PRIVATE = "127.0.0.1";
  const { url } = await startReceiver();
  const destination = await addDestination(operator, {
    channel: "webhook",
    url,
    name: CANARY,
    region: "eu",
    topics: ["erasures"],
  });
  await sql()`insert into slack_links (workspace_id, user_id, slack_user_id, slack_name) values (${workspace.id}, ${colleague.id}, 'U1', ${CANARY})`;
  const erasure = await erase(operator, { who: "forgotten", reason: CANARY });
  await placeHold(operator, "ask", CANARY);

  const exported = await prepareExport(people.auditor.caller, { reason: CANARY });

  return {
    team,
    operator,
    workspace,
    exported: exported.seq,
    people,
    keys,
    stranger: {
      ...(await withSession(await elsewhere.person([...ROLES, ...GRANTS]))),
      key: (await elsewhere.key(undefined, ["refunds:write"])).token,
    },
    hash: waiting.input_hash,
    customer: aliasOf(keysOf(workspace).id("cus_clean")),
    target: aliasOf(keysOf(workspace).id(`pay_${CANARY}_4800`)),
    colleague,
    leaver: await team.person("support"),
    finding: (await listFindings(operator, { kind: "duplicate_effect" })).items[0].id,
    run: (await draft(10)).id,
    spareRun: (await draft(5)).id,
    erasure: erasure.erasure_id,
    requests: [(await request()).id, (await request()).id],
    destination: destination.id,
    pause: (await pause(operator, { agent: "idle", reason: CANARY })).id,
    incident: (await openIncident(operator, { title: CANARY, filter: { agent: ["idle"] }, traces: ["ask"] })).id,
    receiver: url,
    key: (await createKey(operator, { can: ["read"], name: CANARY })).id,
    token: (await createToken(operator, { email: colleague.email, name: CANARY })).id,
  };
}
