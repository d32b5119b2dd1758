import { getIncident } from "@/lib/server/features/incidents/incident";
import { markIncident } from "@/lib/server/features/incidents/marks";
import { toIncidentReply } from "@/lib/server/features/incidents/reply";
import { openIncident } from "@/lib/server/features/incidents/work";
import { desk } from "../limits/desk";

export const BAD = { agent: { id: "support", version: "2" } };
export const OF_BAD = { agent: ["support"], agent_version: ["2"] };

/** Version 2 paid four refunds to three customers, among calls that are no part of an incident on it. */
export async function badRelease() {
  const shop = await desk([]);
  const { reported, record } = shop;
  const paid = (id, secondsAgo, amount, customer_id, more = {}) =>
    reported(id, secondsAgo, amount, {
      ...BAD,
      customer_id,
      trace_id: `tr_${id}`,
      conversation_id: `conv_${id}`,
      ...more,
    });
  await record([
    paid("a", 400, 1000, "cus_1"),
    paid("b", 300, 2000, "cus_1"),
    paid("c", 200, 4000, "cus_2", { currency: "EUR" }),
    { ...paid("d", 100, 8000, "cus_3"), result: "timeout_unknown" },
    { ...paid("failed", 90, 500, "cus_4"), result: "rejected" },
    paid("read", 80, 0, "cus_5", { tool: "look" }),
    reported("good", 9000, 700, { customer_id: "cus_6", trace_id: "tr_good" }),
  ]);
  const sam = await shop.person("support", { name: "Sam" });
  const { id } = await openIncident(sam, { title: "Version 2 pays anyone", filter: OF_BAD });
  const get = () => getIncident(sam, id);
  return {
    ...shop,
    ...{ sam, id, paid, get },
    totals: async () => (await toIncidentReply(sam, await get())).totals,
    mark: (of, mark, ids = undefined, more = {}) => markIncident(sam, id, { of, mark, ids, ...more }),
    seen: async () => ({ basedOn: `${(await get()).version}` }),
  };
}
