import type { Page } from "@/sdk/src/contract";
import { percentile, type Reference, report, timings } from "./measure";
import type { Peer } from "./mlflow";
import type { Random } from "./random";
import type { Tenant } from "./rig";
import { type Landmark, WORDS } from "./shop";

export function readsOf(random: Random, peer?: Peer): [string, (mark: Landmark) => string, Reference?][] {
  const lookup = (q: string | undefined): string => `/lookup?${new URLSearchParams({ q: q ?? "" })}`;
  return [
    ["List actions", () => "/actions", peer?.list],
    [
      "List actions by state and tool",
      () => `/actions?state=${random.pick(["unknown", "denied"])}&tool=payments`,
      peer?.list,
    ],
    ["List traces", () => "/traces", peer?.list],
    ["List conversations", () => "/conversations", peer?.list],
    ["List findings", () => "/findings?status=open", peer?.list],
    ["List a conversation's events", ({ conversation }) => `/events?conversation_id=${conversation}`, peer?.list],
    ["List events of a rare type", () => "/events?event_type=approval.expired"],
    ["List events of a rare tool", () => "/events?tool=wallet"],
    ["List actions of a rare tool", () => "/actions?tool=wallet"],
    ["List conversations with a rare tool", () => "/conversations?tool=wallet"],
    ["List traces with a rare finding", () => "/traces?finding=payload_mismatch"],
    ["List traces with a rare state", () => "/traces?state=unknown"],
    ["Open a trace", ({ trace }) => `/traces/${trace}`, peer?.trace],
    ["Look up an id", ({ conversation }) => lookup(conversation)],
    ["Look up an order number", ({ order }) => lookup(`#${order.toLowerCase()}`)],
    ["Look up an e-mail address", ({ email }) => lookup(email)],
    ["Search for a common word", () => lookup(WORDS[random.int(2)]), peer?.search],
    ["Search for three words", () => lookup([0, 1, 2].map(() => random.pick(WORDS)).join(" ")), peer?.search],
    ["Rank tools by unknown results", () => "/stats/tools"],
    ["Rank customers by retries", () => "/stats/retries?by=customer"],
  ];
}

export async function measureReads(
  { api }: Tenant,
  random: Random,
  landmarks: readonly Landmark[],
  peer?: Peer,
): Promise<void> {
  for (const [what, pathFor, reference] of readsOf(random, peer)) {
    async function read(): Promise<void> {
      const path = pathFor(random.pick(landmarks));
      const { items } = await api.json<Partial<Page<unknown>>>(`/api/v1${path}`);
      if (items?.length === 0) throw new Error(`${path} found nothing.`);
    }
    report(`${what}, p95`, percentile(await timings(100, read, 20), 95), "ms", reference);
  }
}
