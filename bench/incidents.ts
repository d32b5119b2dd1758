import { exportCustomers } from "@/lib/server/features/incidents/export";
import { markIncident } from "@/lib/server/features/incidents/marks";
import { measureReach } from "@/lib/server/features/incidents/reach";
import { tryIncident } from "@/lib/server/features/incidents/trial";
import { openIncident } from "@/lib/server/features/incidents/work";
import { operator } from "@/lib/server/platform/caller";
import { millisecondsOf, report } from "./measure";
import type { Tenant } from "./rig";

/** One version of one agent over the whole log, and the largest incident there can be: every change. */
const FILTERS = {
  release: { agent: ["support"], agent_version: ["3.2.0"] },
  everything: { from: "2000-01-01" },
};

/** Opens both, half worked, and gives their pages by name. */
export async function incidentPages({ workspace }: Tenant): Promise<Record<string, string>> {
  const caller = operator(workspace);
  const pages: Record<string, string> = {
    "/incidents": "/incidents",
    "/incidents/new": "/incidents/new?agent=support&agent_version=3.2.0",
    "/audit/oversight": "/audit/oversight",
    "/audit/oversight (the whole log)": "/audit/oversight?from=2000-01-01",
  };
  for (const [title, filter] of Object.entries(FILTERS)) {
    const { id } = await openIncident(caller, { title, filter });
    await markIncident(caller, id, { of: "action", mark: "no_harm", among: { kind: ["email"] } });
    for (const view of ["", "?tab=customers", "/report"])
      pages[`/incidents/…${view} (${title})`] = `/incidents/${id}${view}`;
  }
  return pages;
}

/** The bulk work on an incident that holds every change. */
export async function measureIncidentWork({ workspace }: Tenant): Promise<void> {
  const caller = operator(workspace);
  const incident = await openIncident(caller, { title: "Bulk", filter: FILTERS.everything });
  const { actions, customers } = await measureReach(caller, incident);
  const [changes, people] = [actions, customers].map((count) => count.toLocaleString("en-US"));
  const seconds = async (work: () => Promise<unknown>): Promise<number> => (await millisecondsOf(work)) / 1000;
  async function exportAll(): Promise<void> {
    for await (const _ of (await exportCustomers(caller, incident)).rows);
  }
  report(`Export an incident's ${people} customers`, await seconds(exportAll), "s");
  report(
    `Mark its ${changes} changes`,
    await seconds(() => markIncident(caller, incident.id, { of: "action", mark: "corrected" })),
    "s",
  );
  report("Try the rules on them", await seconds(() => tryIncident(caller, incident)), "s");
}
