import { and, desc, eq, isNull, lte, sum } from "drizzle-orm";
import { members } from "@/db/schema/access";
import { actionCounts, actions } from "@/db/schema/read";
import { storeOf } from "@/db/store";
import type { EntryName } from "@/lib/domain/catalogue-edits";
import { type Envelope, fieldsOf } from "@/lib/domain/envelope";
import { compareActions } from "@/lib/domain/order";
import { commonestFirst, fieldsSeenIn, type Sample, type Seen } from "@/lib/domain/seen-fields";
import { tellingOf } from "@/lib/domain/telling";
import { toolName } from "@/lib/domain/words";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { catalogueInForce } from "./catalogue";
import { latestWhere, layersOf, type Recorded } from "./history";

const CALLS_SAMPLED = 24;
const CALLS_BEFORE_EACH = 20;
const LARGEST_PAYLOAD = 32 * 1024;

const isSmall = (event: Envelope | undefined): event is Envelope =>
  event !== undefined && (fieldsOf(event).input_bytes ?? 0) + (fieldsOf(event).output_bytes ?? 0) <= LARGEST_PAYLOAD;

/** The fields of a tool's latest calls, and of what other tools had returned before them. */
export async function fieldsSeen(caller: Caller, { tool, operation }: EntryName): Promise<Seen> {
  authorize(caller, "tools:manage");
  const { workspace } = caller;
  const catalogue = await catalogueInForce(caller);
  const counted = and(eq(actionCounts.tool, tool), operation ? eq(actionCounts.operation, operation) : undefined);
  const [total] = await storeOf(workspace)
    .select({ actions: sum(actionCounts.actions) })
    .from(actionCounts)
    .where(counted);
  const own = and(eq(actions.tool, tool), operation ? eq(actions.operation, operation) : undefined);
  const latest = Number(total?.actions) > 0 ? await latestWhere(workspace, own, CALLS_SAMPLED) : [];

  async function before({ action }: Recorded): Promise<Recorded[]> {
    const { conversationKey, traceKey, timed, at } = action;
    const thread = conversationKey
      ? eq(actions.conversationKey, conversationKey)
      : traceKey && eq(actions.traceKey, traceKey);
    const early = timed ? lte(actions.at, new Date(at)) : lte(actions.firstSeq, action.firstSeq);
    const found = thread ? await latestWhere(workspace, and(thread, early), CALLS_BEFORE_EACH) : [];
    const isRead = ({ tool = "", operation }: Partial<EntryName>): boolean =>
      catalogue.find(tool, operation)?.entry.kind === "read";
    return found.filter((other) => isRead(other.action) && compareActions(other.action, action) < 0);
  }

  const samples: Sample[] = [];
  for (const call of latest) {
    const { asked } = tellingOf(call.envelopes);
    if (!isSmall(asked)) continue;
    const results = (await before(call)).flatMap(({ action, envelopes }) => {
      const { answered } = tellingOf(envelopes);
      return answered?.result === "succeeded" && isSmall(answered) ? { from: toolName(action), answered } : [];
    });
    const layers = await layersOf(workspace, [asked, ...results.map(({ answered }) => answered)]);
    const input = layers(asked)?.shown.input;
    const earlier = results.map(({ from, answered }) => ({ from, output: layers(answered)?.shown.output ?? null }));
    if (input !== undefined) samples.push({ input, earlier });
  }
  return fieldsSeenIn(samples);
}

/** The currencies of the latest actions, the commonest first. */
export async function currenciesSeen(caller: Caller): Promise<string[]> {
  authorize(caller, "log:read");
  const rows = await storeOf(caller.workspace)
    .select({ currency: actions.currency })
    .from(actions)
    .orderBy(desc(actions.at), desc(actions.firstSeq))
    .limit(500);
  return commonestFirst(rows.flatMap(({ currency }) => currency ?? [])).map(([currency]) => currency);
}

/** The groups that have an approver in them. */
export async function approverGroups(caller: Caller): Promise<string[]> {
  authorize(caller, "log:read");
  const rows = await storeOf(caller.workspace)
    .select({ roles: members.roles, groups: members.groups })
    .from(members)
    .where(isNull(members.disabledAt));
  return [...new Set(rows.flatMap(({ roles, groups }) => (roles.includes("approver") ? groups : [])))].sort();
}
