import { expect, test } from "vitest";
import { sql } from "@/db/client";
import { eventsAfter } from "@/lib/server/core/log/read";
import { recordEvents } from "@/lib/server/core/record/record";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { asOwner, openTestInstall } from "../../support/install";
import { newWorkspace } from "../../support/people";
import { startApi } from "../../support/server";

await openTestInstall();
const api = await startApi();

const INPUT = {
  order: "10492",
  email: "mia@example.com",
  address: { street: "12 Elm Street", city: "Springfield" },
  date_of_birth: "1990-02-03",
  note: "Prefers the blue door",
  password: "hunter2hunter2",
};
const SHIP = { tool: "ship", kind: "shipment", review_mode: "sample", consequence: "Ship it" };

async function shop() {
  const team = await newWorkspace();
  await applyCatalogue(team.operator, { tools: [{ ...SHIP, fields: { "input.note": "mask" } }] });
  const ids = { conversation_id: "c1", trace_id: "t1" };
  await recordEvents(team.operator, [
    { event_type: "message.recorded", ...ids, role: "customer", text: "Call +1 415 555 0132. My SSN is 078-05-1120" },
    { event_type: "action.proposed", ...ids, action_id: "a1", tool: "ship", input: INPUT },
    { event_type: "message.recorded", conversation_id: "c2", role: "customer", text: "I am noah@example.com" },
  ]);
  const openings = async () =>
    (await eventsAfter(team.workspace, -1, 100)).filter(({ envelope }) => envelope.event_type.endsWith(".revealed"));
  return { team, openings };
}

test("evidence opens only with the grant and a reason, holds no credential, and each opening is an event", async () => {
  const { team, openings } = await shop();
  const [admin, holder] = [await team.person(["admin", "contact"]), await team.person("evidence")];
  const reveal = (who, body) =>
    api.post(who.token, "/evidence/reveal", { action_id: "a1", reason: "Ticket 7", ...body });
  expect((await reveal(admin)).status).toBe(403);
  expect((await reveal(holder, { reason: " " })).status).toBe(400);
  expect((await reveal(await (await newWorkspace()).person("evidence"))).status).toBe(404);
  expect(await openings()).toEqual([]);

  const { body } = await reveal(holder);
  expect(body.payloads[0].input).toEqual({ ...INPUT, password: "[removed credential]" });
  await reveal(holder, { reason: "Asked by mia@example.com" });
  expect(await openings()).toMatchObject([
    { envelope: { by: holder.id, source: "person" }, detail: { reason: "Ticket 7" } },
    { detail: { reason: "Asked by [masked email]" } },
  ]);
});

test("nothing is returned if the opening cannot be logged", async () => {
  const { team } = await shop();
  const holder = await team.person("evidence");
  await asOwner(
    (owner) => owner`alter table events add constraint refuse check (event_type <> 'evidence.revealed') not valid`,
  );
  const reply = await api.post(holder.token, "/evidence/reveal", { action_id: "a1", reason: "Ticket 7" });
  await asOwner((owner) => owner`alter table events drop constraint refuse`);
  expect(reply.status).toBe(500);
  expect(JSON.stringify(reply.body)).not.toContain("mia@");
});

test("evidence that is gone is said to be gone", async () => {
  const { team } = await shop();
  const holder = await team.person("evidence");
  await asOwner((owner) => owner`delete from evidence where workspace_id = ${team.workspace.id}`);
  const { body } = await api.post(holder.token, "/evidence/reveal", { action_id: "a1", reason: "Ticket 7" });
  expect(body.removed).toEqual([body.payloads[0].seq]);
  expect(body.payloads[0].input.email).toBe("[masked email]");
});

test.each([{ conversation_id: "c1" }, { trace_id: "t1" }])(
  "the contact grant uncovers the e-mail, phone and address of %j and nothing else, even once a mask rule is gone",
  async (subject) => {
    const { team, openings } = await shop();
    await applyCatalogue(team.operator, { tools: [SHIP] });
    const holder = await team.person("contact");
    const [before] =
      await sql()`select * from conversations where workspace_id = ${team.workspace.id} order by first_seq`;
    const { body } = await api.post(holder.token, "/evidence/contact", { ...subject, reason: "Calling back" });
    const text = JSON.stringify(body);
    for (const shown of ["+1 415 555 0132", "mia@example.com", "12 Elm Street", "Springfield"])
      expect(text).toContain(shown);
    for (const hidden of ["078-05", "1990", "blue door", "hunter2", "noah@"]) expect(text).not.toContain(hidden);
    expect(await openings()).toMatchObject([{ envelope: { event_type: "contact.revealed", by: holder.id } }]);
    expect((await sql()`select * from conversations where key = ${before.key}`)[0]).toEqual(before);
  },
);
