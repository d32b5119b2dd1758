import { and, desc, sql } from "drizzle-orm";
import { anyOf } from "@/db/queries";
import { events } from "@/db/schema/log";
import { storeOf } from "@/db/store";
import { AUDIT_GROUPS } from "@/lib/domain/audit";
import { groupedBy } from "@/lib/domain/collections";
import { ANSWERS, type Answer } from "@/lib/domain/oversight/request";
import { askedWords, BYPASSES } from "@/lib/domain/oversight/words";
import { addDays, type Day, dayOf, type Period } from "@/lib/domain/trend";
import { toolName } from "@/lib/domain/words";
import { type Failure, failureOf } from "@/lib/log/verdict";
import { envelopeField } from "@/lib/server/core/log/fields";
import { authorize, type Caller, type Workspace } from "@/lib/server/platform/caller";
import { instantsOf } from "@/lib/server/platform/conditions";
import { publicKeys } from "@/lib/server/platform/keyring";
import type { FindingKind } from "@/sdk/src/contract";
import { staffDirectory } from "../access/roster";
import { type Activity, describeActivity } from "../proof/activity";
import { checkpointNow } from "../proof/checkpoints";
import { sealOf } from "../proof/seal";
import { BY_STAFF } from "../proof/staff-events";
import { countBypasses, countChanges } from "./bypasses";
import { countRequests, countVotes, listRequests, MOST_PEOPLE, type Request, type Span } from "./requests";

export interface Days {
  from: Day;
  to: Day;
}

const USUAL_DAYS = 30;

/** With no end it ends today, and with no start it is 30 days long. */
export function daysOf({ from, to }: Period): Days {
  const today = dayOf(Date.now());
  const last = to ?? (from && from > today ? from : today);
  return { from: from ?? addDays(last, 1 - USUAL_DAYS), to: last };
}

export const spanOfDays = (days: Days): Span => instantsOf(days) as Span;

type Answers = Record<Answer, number>;

export interface Decider {
  name: string;
  address?: string;
  reported: boolean;
  approved: number;
  denied: number;
  edited: number;
  withdrew: number;
  hasty: number;
  medianMs?: number;
  /** Nine in ten were decided within this. */
  mostMs?: number;
}

export interface Oversight extends Days {
  changes: number;
  /** The changes that took effect, or may have. */
  ran: number;
  requests: number;
  answers: Answers;
  reasons: { why: string; tool: string; requests: number; answers: Answers }[];
  everyone: Decider;
  deciders: Decider[];
  moreDeciders: boolean;
  /** The latest few. */
  expired: Request[];
  /** Of `ran`, those that were only reported. */
  ungated: { agent: string; version: string; count: number }[];
  bypasses: { kind: FindingKind; count: number; open: number; refused: number }[];
  settings: { total: number; latest: Activity[] };
}

const sumOf = (counts: number[]): number => counts.reduce((sum, count) => sum + count, 0);

const answersIn = (rows: { answer: Answer; count: number }[]): Answers =>
  Object.fromEntries(
    ANSWERS.map((name) => [name, sumOf(rows.map(({ answer, count }) => (answer === name ? count : 0)))]),
  ) as Answers;

const SETTINGS = [AUDIT_GROUPS.settings, AUDIT_GROUPS.access, AUDIT_GROUPS.confirmed].flatMap(
  ({ types }): readonly string[] => types,
);

/** The events that changed rules, settings or access, newest first. It reads those events alone, of any time. */
export async function settingsChanged(workspace: Workspace, { since, before }: Span): Promise<number[]> {
  const at = sql`${envelopeField("recorded_at")} collate "C"`;
  const rows = await storeOf(workspace)
    .select({ seq: events.seq })
    .from(events)
    .where(
      and(
        BY_STAFF,
        anyOf(events.eventType, [...SETTINGS, "retention.changed"]),
        sql`${at} >= ${since.toISOString()} and ${at} < ${before.toISOString()}`,
      ),
    )
    .orderBy(desc(at), desc(sql`${events.seq} + 0`));
  return rows.map(({ seq }) => seq);
}

export type Person = Pick<Decider, "name" | "address">;

/** Members choose their own names, so each comes with their address. An agent's report may name anyone, or no one. */
export async function peopleOf(workspace: Workspace): Promise<(id: string) => Person> {
  const members = new Map((await staffDirectory(workspace)).map((member) => [member.id, member]));
  return (id) => {
    const member = members.get(id);
    return member?.name ? { name: member.name, address: member.email } : { name: member?.email ?? (id || "Not named") };
  };
}

const [MOST_EXPIRED, MOST_SETTINGS] = [10, 100];

/** How people oversaw the agents in some UTC days. A request belongs to the day of its action, and stands as it does now. */
export async function readOversight(caller: Caller, days: Days): Promise<Oversight> {
  authorize(caller, "audit:read");
  const { workspace } = caller;
  const span = spanOfDays(days);
  // These two read every request. One at a time, they leave a core to the gate.
  const counting = countRequests(workspace, span);
  const [requests, votes, expired, changes, bypasses, settings] = await Promise.all([
    counting,
    counting.then(() => countVotes(workspace, span)),
    listRequests(workspace, span, { limit: MOST_EXPIRED }, true),
    countChanges(workspace, days),
    countBypasses(workspace, span),
    settingsChanged(workspace, span),
  ]);
  const [personOf, latest] = await Promise.all([
    peopleOf(workspace),
    describeActivity(workspace, settings.slice(0, MOST_SETTINGS)),
  ]);
  const [everyone, ...deciders] = votes.map(({ by, reported, waits, ...counts }): Decider => {
    const [medianMs, mostMs] = waits ?? [];
    return {
      ...(by === null ? { name: "Everyone" } : personOf(by)),
      reported: reported ?? false,
      ...counts,
      medianMs,
      mostMs,
    };
  });
  const reasons = [...groupedBy(requests, (row) => `${toolName(row)}\n${askedWords(row.askedFor)}`)].map(
    ([name, rows]) => {
      const [tool = "", why = ""] = name.split("\n");
      return { tool, why, requests: sumOf(rows.map(({ count }) => count)), answers: answersIn(rows) };
    },
  );
  return {
    ...days,
    changes: sumOf(changes.map(({ all }) => all)),
    ran: sumOf(changes.map(({ ran }) => ran)),
    requests: sumOf(requests.map(({ count }) => count)),
    answers: answersIn(requests),
    reasons: reasons.sort((a, b) => b.requests - a.requests || `${a.tool}${a.why}`.localeCompare(`${b.tool}${b.why}`)),
    everyone: everyone as Decider,
    deciders: deciders.slice(0, MOST_PEOPLE),
    moreDeciders: deciders.length > MOST_PEOPLE,
    expired: expired.items,
    ungated: changes.flatMap(({ agent, version, gated, ran }) =>
      gated || ran === 0 ? [] : { agent, version, count: ran },
    ),
    bypasses: BYPASSES.map(
      (kind) => bypasses.find((row) => row.kind === kind) ?? { kind, count: 0, open: 0, refused: 0 },
    ),
    settings: { total: settings.length, latest },
  };
}

export type Attested = { failure: Failure } | { failure?: undefined; size: number; note: string; publicKey: string };

/** Signs the log as it stands. Call it after reading, so that it covers every event that was counted. */
export async function attest(caller: Caller): Promise<Attested> {
  authorize(caller, "audit:read");
  let attested: Attested | undefined;
  const failure =
    (await sealOf(caller)).failure ??
    (await failureOf(async () => {
      const { size, note } = await checkpointNow(caller.workspace);
      attested = { size, note, publicKey: publicKeys().at(-1) ?? "" };
    }));
  return attested ?? { failure: failure as Failure };
}
