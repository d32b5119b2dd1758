import { expect, test } from "vitest";
import { sql } from "@/db/client";
import { exportCustomers, logContactExport } from "@/lib/server/features/incidents/export";
import { getIncident } from "@/lib/server/features/incidents/incident";
import { chooseTrace, noteIncident, openIncident } from "@/lib/server/features/incidents/work";
import { erase } from "@/lib/server/features/privacy/erase";
import { listActivity } from "@/lib/server/features/proof/activity";
import { verifyLog } from "@/lib/server/features/proof/verify";
import { csvChunks } from "@/lib/server/platform/csv";
import { openTestInstall } from "../../support/install";
import { later } from "../limits/desk";
import { badRelease, OF_BAD } from "./release";

await openTestInstall();

async function withContacts() {
  const shop = await badRelease();
  const said = (on, role, text) => ({ event_type: "message.recorded", conversation_id: `conv_${on}`, role, text });
  await shop.record([
    said("a", "customer", "Write to ada@example.com or ring +1 415 555 0132, about my rash."),
    said("a", "agent", "You can reach us at help@shop.example."),
    said("c", "customer", "I am bo@example.com"),
    said("failed", "customer", "I am unharmed@example.com"),
  ]);
  return shop;
}

async function csvOf(who, incident, loggedAs = undefined) {
  const { columns, rows } = await exportCustomers(who, incident, loggedAs);
  let text = "";
  for await (const chunk of csvChunks(columns, rows)) text += chunk;
  return text.trim().split("\r\n");
}

test("any member exports the customers, and their contact details only with the grant, once that is logged", async () => {
  const { sam, get, person, operator } = await withContacts();
  const incident = await get();
  const plain = await csvOf(sam, incident);
  expect(plain).toHaveLength(4);
  expect(plain[1]).toContain('"cus_1",,"To tell",2,2,30.00,"USD"');
  expect(plain.join()).not.toContain("@");
  await expect(logContactExport(sam, incident, "To apologise")).rejects.toMatchObject({ status: 403 });

  const [holder, other] = [await person("evidence"), await person("evidence")];
  const seq = await logContactExport(holder, incident, "To apologise");
  expect((await listActivity(operator, { group: "exported" })).items).toMatchObject([
    { what: "Exported the contact details of 3 customers of an incident", why: "To apologise" },
  ]);
  const full = await csvOf(holder, incident, seq);
  expect(full[1]).toMatch(/^"cus_1".*"ada@example.com","'\+1 415 555 0132"/);
  expect(full[3]).toMatch(/^"cus_2".*"bo@example.com"/);
  expect(full.join()).not.toMatch(/help@|unharmed|rash/);

  await expect(csvOf(other, incident, seq)).rejects.toMatchObject({ status: 404 });
  await expect(later(600, () => csvOf(holder, incident, seq))).rejects.toMatchObject({ code: "export_expired" });
  await chooseTrace(sam, incident.id, "tr_good", "added");
  await expect(csvOf(holder, await get(), seq)).rejects.toMatchObject({ status: 409 });
});

test("titles and notes are masked, and go with the customer whom they name or are about", async () => {
  const { sam, id, get, mark, totals, operator, workspace } = await withContacts();
  const named = await openIncident(sam, { title: "Complaint from ada@example.com", filter: OF_BAD });
  expect(named.title).toBe("Complaint from [masked email]");
  await openIncident(sam, { title: "The blue kettle", traces: ["tr_a"] });
  await noteIncident(sam, id, "cus_1 is cross about the kettle");
  await mark("customer", "told", ["cus_1"], { note: "Rang her about the kettle" });
  await mark("action", "corrected", ["b"], { note: "She sent the kettle back" });
  await noteIncident(sam, id, "Rolled back at noon");

  const before = await totals();
  await erase(operator, { who: "cus_1", reason: "She asked" });
  const kept = (await sql()`select body from details where workspace_id = ${workspace.id}`)
    .map(({ body }) => body)
    .join();
  expect(kept).not.toMatch(/kettle|Complaint/);
  expect(kept).toContain("Rolled back at noon");
  expect((await getIncident(sam, named.id)).title).toBe("Changes by support 2");
  expect(await totals()).toEqual(before);
  expect((await csvOf(sam, await get()))[1]).toMatch(/^"~/);
  expect((await verifyLog(operator)).failure).toBeUndefined();
});
