import { DAY_MS, HOUR_MS } from "@/lib/domain/durations";
import { aliasOf } from "@/lib/domain/envelope";
import { atTime } from "@/lib/server/platform/clock";
import { listCustomers } from "../incidents/customers";
import { listIncidents } from "../incidents/incident";
import { type Marking, markIncident } from "../incidents/marks";
import { listMembers } from "../incidents/members";
import { editIncident, noteIncident, openIncident, setStatus } from "../incidents/work";
import { BAD_RELEASE } from "./shop";
import type { Cast } from "./visit";

// What the shop's staff did about its two incidents. `at` gives the time of a day of the month and an hour.

type At = (day: number, hour: number) => number;

/** The limit opened this one. It is worked to its end. */
async function afterRunaway({ support }: Cast, at: At): Promise<void> {
  const [incident] = (await listIncidents(support)).items;
  if (!incident?.filter) throw new Error("The sample's runaway opened no incident.");
  const { id, filter } = incident;
  const mark = (hour: number, marking: Marking) => atTime(at(12, hour), () => markIncident(support, id, marking));
  await atTime(at(12, 8.1), () =>
    editIncident(support, id, { title: "The order sweeper cancelled paid orders", filter }),
  );
  await mark(9.4, { of: "action", mark: "corrected", note: "All ten are placed again, at the price that was paid." });
  await mark(10.2, { of: "customer", mark: "told" });
  const note = "2.0.0 took every open order for an unpaid one. The limit paused it after ten, and it is rolled back.";
  await atTime(at(12, 14.5), () => setStatus(support, id, { status: "closed", note }));
}

const EVERY_ROW = { limit: 200 };
const CORRECTED_BY_HAND = 9;
const TOLD_SO_FAR = 12;

/** This one is half done, and nobody has paused the release: that is left for whoever tries the sample. */
async function afterBadRelease({ support, finance, approvers: [dana = support] }: Cast, at: At): Promise<void> {
  const incident = await atTime(at(25, 8.7), () =>
    openIncident(support, {
      title: "3.2.0 pays refunds and credits round the gate",
      filter: { agent: [BAD_RELEASE.id], agent_version: [BAD_RELEASE.version] },
      note: "Order 10492 was refunded twice, and it is not the only one. Its new queue worker never asks the gate.",
    }),
  );
  const { id } = incident;
  const mark = (by: Cast["support"], time: number, marking: Marking) =>
    atTime(time, () => markIncident(by, id, marking));
  await atTime(at(25, 10.3), () =>
    noteIncident(dana, id, "Rolled back to 3.1.0, except on one worker that will not take the deploy."),
  );

  const isEarly = (time: string | null): boolean => Date.parse(time ?? "") < at(25, 0);
  const changes = async (...kind: string[]): Promise<string[]> => {
    const { items } = await listMembers(support, incident, { kind, standing: "open" }, EVERY_ROW);
    return items.flatMap((member) => (isEarly(member.at) ? member.actionId : []));
  };
  const harmless = await changes("email", "address_change", "cancellation");
  await mark(support, at(25, 14.2), {
    of: "action",
    mark: "no_harm",
    ids: harmless,
    note: "These went through the gate as usual.",
  });
  const credits = (await changes("credit")).slice(-CORRECTED_BY_HAND);
  await mark(finance, at(26, 11.6), {
    of: "action",
    mark: "corrected",
    ids: credits,
    note: "Unspent, so taken off their wallets by hand.",
  });
  const { items } = await listCustomers(support, incident, { standing: "open" }, EVERY_ROW);
  const told = items.flatMap(({ key, last }) => (isEarly(last) ? aliasOf(key) : [])).slice(0, TOLD_SO_FAR);
  await mark(support, at(27, 9.1), {
    of: "customer",
    mark: "told",
    ids: told,
    note: "Wrote to those with the most changes first.",
  });
}

export async function respond(cast: Cast, monthStart: number): Promise<void> {
  const at: At = (day, hour) => monthStart + day * DAY_MS + Math.round(hour * HOUR_MS);
  await afterRunaway(cast, at);
  await afterBadRelease(cast, at);
}
