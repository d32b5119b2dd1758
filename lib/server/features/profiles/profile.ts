import { and, desc, inArray, or, type SQL, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { events } from "@/db/schema/log";
import { actions } from "@/db/schema/read";
import { compiledByShape, type Shape } from "@/db/shapes";
import { plannedAfresh, storeOf } from "@/db/store";
import { aliasOf, type Key } from "@/lib/domain/envelope";
import { type Named, named, targetNoun } from "@/lib/domain/named";
import type { Totals } from "@/lib/domain/totals";
import { envelopeField } from "@/lib/server/core/log/fields";
import { settingsOf } from "@/lib/server/core/log/settings";
import type { Caller, Workspace } from "@/lib/server/platform/caller";
import { notFound } from "@/lib/server/platform/errors";
import { keysOf } from "@/lib/server/platform/keys";
import { countFindings, type FindingView, listFindings } from "../findings/list";
import { ITS_CUSTOMER } from "../findings/subject";
import { BY_STAFF } from "../proof/staff-events";
import { actionsFor, actionValues, type ListValues, newest } from "../reads/action-list";
import { type ConversationRow, listConversationRows } from "../reads/conversation-rows";
import { totalsOfActions } from "../reads/summaries";
import { targetFieldOf } from "../search/concerning";
import { type LimitStanding, limitStandings } from "./limit-standings";
import type { Subject } from "./subjects";

// The page of a customer or of a target: all that concerns it, across conversations.

export interface Profile {
  totals: Totals;
  conversations: { rows: ConversationRow[]; hasMore: boolean };
  findings: { newest: FindingView[]; count: number };
  limits: LimitStanding[];
  /** These three are among its newest actions. The tenants are of all its tenants' actions. */
  tenants: Named[];
  customers: Named[];
  targets: (Named & { noun: string })[];
  /** The id of the newest change, or of one with an amount in the same trace. */
  lastChange: string | null;
  lastSeen: string | null;
  erasedAt: string | null;
}

/** Its totals come with the page, so they cover fewer than a list's do. */
const MOST_SUMMED = 100_000;
const MOST_RELATED = 200;
const MOST_CONVERSATIONS = 5;
const MOST_FINDINGS = 20;

const readNewest = compiledByShape((given: Shape<ListValues>) => {
  const { key, traceKey, conversationKey, kind, tool, operation, currency, tenantKey, tenantId, targetKey, target } =
    actions;
  const fields = {
    key,
    traceKey,
    conversationKey,
    kind,
    tool,
    operation,
    currency,
    tenantKey,
    tenantId,
    targetKey,
    target,
  };
  return newest(
    query
      .select({ ...fields, ...ITS_CUSTOMER, at: actions.at, timed: actions.timed })
      .from(actionsFor(given))
      .$dynamic(),
    given,
  );
});

const holds = (text: string): SQL => sql`strpos(${events.envelope}, ${text}) > 0`;

/**
 * When the latest erasure was made that was for this customer, or that took one of these actions, traces or
 * conversations. An erasure by e-mail address names only what it took.
 */
async function erasedAt(workspace: Workspace, customer: Key | undefined, taken: Key[]): Promise<string | null> {
  const concernsIt = or(
    customer && and(holds(`"subject_key":"${customer}"`), holds(`"matched":"customer"`)),
    ...taken.map((key) => holds(`"${key}"`)),
  );
  if (!concernsIt) return null;
  const [erasure] = await storeOf(workspace)
    .select({ at: envelopeField("recorded_at") })
    .from(events)
    .where(and(BY_STAFF, inArray(events.eventType, ["erasure.applied", "data.erased"]), concernsIt))
    .orderBy(desc(sql`${events.seq} + 0`))
    .limit(1);
  return erasure?.at ?? null;
}

/** One for each alias, in the order given, and with its name if any has it. */
function distinct<One extends Named>(all: (One | null)[]): One[] {
  const seen = new Map<string, One>();
  for (const one of all) if (one && !seen.get(one.alias)?.name) seen.set(one.alias, one);
  return [...seen.values()];
}

/** Two tenants may each have an order 1042. `tenant` keeps to one of them. */
export async function loadProfile(caller: Caller, subject: Subject, tenant?: string): Promise<Profile> {
  const { workspace } = caller;
  const { id: keyOf } = keysOf(workspace);
  const filter = { ...subject.filter, tenant_id: tenant };
  const values = await actionValues(caller, subject.filter);
  const [all, totals, conversations, open, counts, { catalogue }] = await Promise.all([
    readNewest(plannedAfresh(workspace), { ...values, rows: MOST_RELATED }),
    totalsOfActions(caller, filter, MOST_SUMMED),
    listConversationRows(caller, filter, { limit: MOST_CONVERSATIONS }),
    listFindings(caller, { ...filter, status: "open" }, { limit: MOST_FINDINGS }),
    countFindings(caller, { ...filter, status: "open" }),
    settingsOf(workspace),
  ]);
  if (all.length === 0 && conversations.items.length === 0) throw notFound(subject.what);

  const tenantKey = tenant === undefined ? undefined : keyOf(tenant);
  const rows = all.filter((row) => !tenantKey || row.tenantKey === tenantKey);
  const customers = distinct(rows.map((row) => named(row.customerId, row.customerKey)));
  const targets = distinct(
    rows.map(
      (row) =>
        row.targetKey && { ...named(row.target, row.targetKey), noun: targetNoun(targetFieldOf(catalogue, row)) },
    ),
  );
  const keysIn = (some: Named[]): Key[] => some.map(({ alias }) => keyOf(alias));
  const taken = [
    all[0]?.key,
    all[0]?.traceKey,
    all[0]?.conversationKey,
    ...conversations.items.map((row) => keyOf(row.conversation_id)),
  ];
  const [limits, erased] = await Promise.all([
    limitStandings(workspace, {
      own: subject.what,
      customers: keysIn(customers),
      targets: keysIn(targets),
      tenant: tenantKey,
      currency: rows.find(({ currency }) => currency)?.currency ?? undefined,
    }),
    erasedAt(
      workspace,
      subject.what === "customer" ? keyOf(subject.alias) : undefined,
      subject.name === null ? taken.flatMap((key) => key ?? []) : [],
    ),
  ]);
  // A mail about a refund is newer than the refund, and of less interest.
  const changes = rows.filter(({ kind }) => kind !== "read");
  const latest = changes.filter(
    ({ traceKey }, place) => place === 0 || (traceKey && traceKey === changes[0]?.traceKey),
  );
  const lastChange = latest.find(({ currency }) => currency) ?? latest[0];
  const times = [rows.find(({ timed }) => timed)?.at.toISOString(), conversations.items[0]?.at];
  const others = ({ alias }: Named): boolean => alias !== subject.alias;
  return {
    totals,
    conversations: { rows: conversations.items, hasMore: conversations.next_cursor !== null },
    findings: { newest: open.items, count: counts.reduce((sum, { count }) => sum + count, 0) },
    limits,
    tenants: distinct(all.map((row) => named(row.tenantId, row.tenantKey))),
    customers: subject.what === "target" ? customers : [],
    targets: subject.what === "target" ? targets.filter(others) : targets,
    lastChange: lastChange ? aliasOf(lastChange.key) : null,
    lastSeen:
      times
        .flatMap((time) => time ?? [])
        .sort()
        .at(-1) ?? null,
    erasedAt: erased,
  };
}
