import { and, asc, desc, eq, type SQL, sql } from "drizzle-orm";
import { anyOf, compiled, type Given, query } from "@/db/queries";
import { details, events, evidence } from "@/db/schema/log";
import { actions, traces } from "@/db/schema/read";
import { byKey, plannedAfresh, type Store, storeOf } from "@/db/store";
import type { Action } from "@/lib/domain/action";
import type { Detail, Envelope, Key } from "@/lib/domain/envelope";
import { foldAction } from "@/lib/domain/fold";
import { compareActions } from "@/lib/domain/order";
import { shownId } from "@/lib/domain/shown-id";
import { toolName } from "@/lib/domain/words";
import { openEvidence } from "@/lib/server/core/log/evidence";
import { parseEnvelope } from "@/lib/server/core/log/fields";
import { contextOf } from "@/lib/server/core/log/read";
import type { Workspace } from "@/lib/server/platform/caller";
import { Pace } from "@/lib/server/platform/pace";

// Reads a long stretch of the record in order, a page at a time, with payloads only on demand.

export interface Recorded {
  id: string;
  label: string;
  action: Action;
  envelopes: Envelope[];
}

export interface Stretch {
  from: Date;
  /** Not included. */
  to: Date;
  wants(call: { tool: string; operation?: string; gated: boolean }): boolean;
}

const ACTIONS_A_PAGE = 200;

const [rows, context] = [actions, byKey(traces)];
const columnsOf = (table: typeof actions) => ({
  key: table.key,
  at: table.at,
  firstSeq: table.firstSeq,
  timed: table.timed,
  gated: table.gated,
  tool: table.tool,
  operation: table.operation,
  conversation: table.conversationKey,
  actionId: table.actionId,
  consequence: table.consequence,
  conversationKey: context.conversationKey,
  agentId: context.agentId,
  agentVersion: context.agentVersion,
  model: context.model,
});

const pageAfter = compiled((given: Given<{ at: Date; seq: number; to: Date }>) =>
  query
    .select(columnsOf(rows))
    .from(rows)
    .leftJoin(context, eq(context.key, rows.traceKey))
    .where(and(sql`(${rows.at}, ${rows.firstSeq}) > (${given.at}, ${given.seq})`, sql`${rows.at} < ${given.to}`))
    .orderBy(asc(rows.at), asc(rows.firstSeq))
    .limit(ACTIONS_A_PAGE),
);

const untimedIn = compiled((given: Given<{ conversations: Key[] }>) => {
  const keyed = byKey(actions);
  return query
    .select(columnsOf(keyed))
    .from(keyed)
    .leftJoin(context, eq(context.key, keyed.traceKey))
    .where(and(anyOf(keyed.conversationKey, given.conversations), eq(keyed.timed, false)));
});

const envelopesOf = compiled((given: Given<{ keys: Key[] }>) => {
  const keyed = byKey(events);
  return query
    .select({ key: keyed.actionKey, envelope: keyed.envelope })
    .from(keyed)
    .where(anyOf(keyed.actionKey, given.keys));
});

type Row = Awaited<ReturnType<typeof pageAfter>>[number];

async function* pagesOfRows(store: Store, { from, to, wants }: Stretch): AsyncGenerator<Row[]> {
  const isWanted = ({ tool, operation, gated }: Row): boolean =>
    wants({ gated, tool: tool ?? "", operation: operation ?? undefined });
  const done = new Set<Key>();
  for (let after = { at: from, seq: -1 }; ; ) {
    const page = await pageAfter(store, { ...after, to });
    const last = page.at(-1);
    if (!last) return;
    after = { at: last.at, seq: last.firstSeq };
    // Actions with no time go by their position, whenever each arrived, so their conversation is taken whole.
    const isPlaced = (row: Row): boolean => row.timed || row.conversation === null;
    const conversations = [...new Set(page.flatMap((row) => (!isPlaced(row) && row.conversation) || []))].filter(
      (key) => !done.has(key),
    );
    for (const key of conversations) done.add(key);
    const untimed = conversations.length > 0 ? await untimedIn(store, { conversations }) : [];
    yield [...untimed, ...page.filter(isPlaced)].filter(isWanted);
  }
}

async function folded(store: Store, page: Row[], pace: Pace): Promise<Recorded[]> {
  const found: Recorded[] = [];
  for (let start = 0; start < page.length; start += ACTIONS_A_PAGE) {
    const part = page.slice(start, start + ACTIONS_A_PAGE);
    const texts = new Map(part.map(({ key }): [Key | null, string[]] => [key, []]));
    for (const { key, envelope } of await envelopesOf(store, { keys: part.map((row) => row.key) }))
      texts.get(key)?.push(envelope);
    for (const row of part) {
      const envelopes = (texts.get(row.key) ?? []).map((text) => parseEnvelope(text));
      const action = foldAction(envelopes, contextOf(row));
      found.push({ id: shownId(row.actionId, row.key), label: row.consequence ?? toolName(row), action, envelopes });
      if (pace.isDue()) await pace.rest();
    }
  }
  const untimed = found.filter(({ action }) => !action.timed).sort((a, b) => compareActions(a.action, b.action));
  return [...untimed, ...found.filter(({ action }) => action.timed)];
}

/** Asks for the next item while the present one is worked on. */
export async function* ahead<Item>(items: AsyncGenerator<Item>): AsyncGenerator<Item> {
  for (let next = items.next(); ; ) {
    const { done, value } = await next;
    if (done) return;
    next = items.next();
    // It is awaited only on the next turn, which may never come.
    next.catch(() => {});
    yield value;
  }
}

/** The actions of a stretch of time, oldest first. */
export async function* recordedIn(workspace: Workspace, stretch: Stretch, pace: Pace): AsyncGenerator<Recorded[]> {
  const store = storeOf(workspace);
  for await (const page of ahead(pagesOfRows(store, stretch))) yield folded(store, page, pace);
}

/** The latest few actions that meet a condition. */
export async function latestWhere(
  workspace: Workspace,
  condition: SQL | undefined,
  limit: number,
): Promise<Recorded[]> {
  const page = await plannedAfresh(workspace)
    .select(columnsOf(rows))
    .from(rows)
    .leftJoin(context, eq(context.key, rows.traceKey))
    .where(condition)
    .orderBy(desc(rows.at), desc(rows.firstSeq))
    .limit(limit);
  return folded(storeOf(workspace), page, new Pace());
}

/** An event's readable side, and the originals of what that masks or cuts. Undefined once it is erased or expired. */
export type Layers = { shown: Detail; whole: Detail } | undefined;

const detailsAt = compiled((given: Given<{ seqs: number[] }>) =>
  query.select({ seq: details.seq, body: details.body }).from(details).where(anyOf(details.seq, given.seqs)),
);
const evidenceAt = compiled((given: Given<{ seqs: number[] }>) =>
  query.select({ seq: evidence.seq, sealed: evidence.sealed }).from(evidence).where(anyOf(evidence.seq, given.seqs)),
);

/** Gives a way to open each of these events, so that the caller can pace the work. */
export async function layersOf(workspace: Workspace, envelopes: Envelope[]): Promise<(of: Envelope) => Layers> {
  const store = storeOf(workspace);
  const masked = envelopes.flatMap(({ seq, evidence_digest }) => (evidence_digest ? seq : []));
  const [bodies, sealed] = await Promise.all([
    detailsAt(store, { seqs: envelopes.map(({ seq }) => seq) }),
    masked.length > 0 ? evidenceAt(store, { seqs: masked }) : [],
  ]);
  const bodyAt = new Map(bodies.map(({ seq, body }) => [seq, body]));
  const sealedAt = new Map(sealed.map((row) => [row.seq, row.sealed]));
  return ({ seq, detail_digest, withheld }) => {
    const body = bodyAt.get(seq);
    if (body === undefined && (detail_digest || withheld)) return undefined;
    const shown = JSON.parse(body ?? "{}") as Detail;
    const bytes = sealedAt.get(seq);
    return { shown, whole: bytes ? Object.assign({}, shown, JSON.parse(openEvidence(workspace, bytes))) : shown };
  };
}
