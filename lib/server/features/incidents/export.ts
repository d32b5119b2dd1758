import { storeOf } from "@/db/store";
import { type Envelope, msBetween } from "@/lib/domain/envelope";
import type { Contact } from "@/lib/domain/incidents/contacts";
import { ACTION_STANDING_LABELS, CUSTOMER_STANDING_LABELS } from "@/lib/domain/incidents/words";
import { sumInWords } from "@/lib/domain/took-effect";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { currentTime } from "@/lib/server/platform/clock";
import type { CsvColumns } from "@/lib/server/platform/csv";
import { notFound, Refusal } from "@/lib/server/platform/errors";
import { staffEnvelopes } from "../proof/staff-events";
import { contactsOf } from "./contacts";
import { allCustomers, type Customer } from "./customers";
import type { Incident } from "./incident";
import type { Member } from "./members";
import { refuseIfTaken } from "./steps";

export const MEMBER_COLUMNS: CsvColumns<Member> = {
  time: (row) => row.at,
  action: (row) => row.label,
  standing: (row) => ACTION_STANDING_LABELS[row.standing],
  state: (row) => row.state,
  amount: (row) => row.paid ?? row.amount,
  currency: (row) => (row.paid ?? row.amount)?.currency,
  customer_id: (row) => row.customer?.name,
  tenant_id: (row) => row.tenantId,
  agent: (row) => row.release,
  findings: (row) => row.findings.join(" "),
  references: (row) => row.references.join(" "),
  action_id: (row) => row.actionId,
  trace_id: (row) => row.traceId,
};

type Row = Customer & { contacts?: Contact[] };

const CUSTOMER_COLUMNS: CsvColumns<Row> = {
  customer_id: (row) => row.id,
  tenant_id: (row) => row.tenantId,
  standing: (row) => CUSTOMER_STANDING_LABELS[row.standing],
  actions: (row) => row.actions,
  to_review: (row) => row.open,
  amount: (row) => row.amounts[0],
  currency: (row) => row.amounts[0]?.currency,
  other_amounts: (row) => sumInWords(row.amounts.slice(1)),
  first_action: (row) => row.first,
  last_action: (row) => row.last,
  latest: (row) => row.latest.label,
};

const detailsOfType =
  (wanted: Contact["type"]) =>
  ({ contacts = [] }: Row): string => {
    const values = contacts.flatMap(({ type, value }) => (type === wanted ? value : []));
    return [...new Map(values.map((value) => [value.toLowerCase(), value])).values()].join("; ");
  };

const CONTACT_COLUMNS: CsvColumns<Row> = {
  email: detailsOfType("email"),
  phone: detailsOfType("phone"),
  address: detailsOfType("address"),
};

/** Logs that the caller takes the customers' contact details. Nothing leaves before this is on disk. */
export async function logContactExport(caller: Caller, incident: Incident, reason: string): Promise<number> {
  authorize(caller, "evidence:read");
  const data = { incident_id: incident.id, customers: (await allCustomers(caller, incident)).count };
  const draft = staffEvent(caller, "incident.exported", { data }, { reason });
  return (await change(caller, (book) => book.append(draft))).seq;
}

/** How long after it was logged an export can still be fetched. */
const FETCH_WITHIN_MS = 5 * 60_000;

async function loggedExport(caller: Caller, { id }: Incident, seq: number): Promise<Envelope<"incident.exported">> {
  authorize(caller, "evidence:read");
  const [logged] = Number.isSafeInteger(seq)
    ? await staffEnvelopes(caller.workspace, ["incident.exported"], undefined, seq)
    : [];
  if (logged?.seq !== seq || logged.by !== caller.id || logged.data.incident_id !== id)
    throw notFound("export of yours");
  if (msBetween(logged.recorded_at, currentTime()) > FETCH_WITHIN_MS) {
    throw new Refusal(409, "export_expired", "This link has expired. Export again, so that it is logged again.");
  }
  // An incident that was widened meanwhile would give other customers than the log says were taken.
  await refuseIfTaken(storeOf(caller.workspace), id, ["incident.scoped", "incident.trace_chosen"], seq);
  return logged;
}

/** The affected customers. With the place in the log of the caller's own `logContactExport`, their contact details too. */
export async function exportCustomers(
  caller: Caller,
  incident: Incident,
  loggedAs?: number,
): Promise<{ columns: CsvColumns<Row>; rows: AsyncIterable<Row> }> {
  const logged = loggedAs === undefined ? undefined : await loggedExport(caller, incident, loggedAs);
  const { batches } = await allCustomers(caller, incident);
  async function* rows(): AsyncGenerator<Row> {
    for await (const batch of batches) {
      const keys = batch.map(({ key }) => key);
      const contacts = logged && (await contactsOf(caller.workspace, incident, keys));
      yield* batch.map((customer) => ({ ...customer, contacts: contacts?.get(customer.key) }));
    }
  }
  return { columns: logged ? { ...CUSTOMER_COLUMNS, ...CONTACT_COLUMNS } : CUSTOMER_COLUMNS, rows: rows() };
}
