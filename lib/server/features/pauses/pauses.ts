import { and, gt, sql } from "drizzle-orm";
import { z } from "zod";
import { anyOf } from "@/db/queries";
import { details } from "@/db/schema/log";
import { actionCounts } from "@/db/schema/read";
import { storeOf } from "@/db/store";
import type { Detail } from "@/lib/domain/envelope";
import { afterResuming, PAUSE_OUTCOMES, type PauseInForce, pausedWords } from "@/lib/domain/pauses";
import { shownId } from "@/lib/domain/shown-id";
import { toolName } from "@/lib/domain/words";
import { pausesIn, pausesUnderLock, savePauses, startPause } from "@/lib/server/core/limits/pauses";
import { settingsOf } from "@/lib/server/core/log/settings";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { invalid, Refusal } from "@/lib/server/platform/errors";
import { checked, label } from "@/lib/server/platform/input";
import { keysOf } from "@/lib/server/platform/keys";
import { LIMITS } from "@/sdk/src/contract";
import { staffNames } from "../access/roster";

const named = (noun: string) => label(noun, LIMITS.idLength).optional();

// Strict, since a misspelt field would otherwise pause everything.
export const PauseRequest = z.strictObject({
  reason: z.string("Give a reason.").trim().min(1, "Give a reason.").max(4000),
  agent: named("the agent's id"),
  agent_version: named("the agent's version"),
  tool: named("the tool's name"),
  operation: named("the operation's name"),
  kind: named("the kind"),
  tenant_id: named("the tenant's id"),
  then: z.enum(PAUSE_OUTCOMES, "then must be deny or require_approval.").default("deny"),
});

const maybe = z.string().nullable();

export const PauseReply = z.object({
  id: z.string(),
  holds: z.string().describe("What it holds, in words"),
  then: z.enum(PAUSE_OUTCOMES),
  reason: maybe,
  ...{ agent: maybe, agent_version: maybe, tool: maybe, operation: maybe, kind: maybe, tenant_id: maybe },
  limit: maybe.describe("The id of the limit that tripped it"),
  paused_by: maybe,
  paused_at: z.string(),
});
export type PauseReply = z.infer<typeof PauseReply>;

/** Every gate call is held against each of them. */
const MOST_PAUSES = 200;

async function toReplies({ workspace }: Caller, pauses: readonly PauseInForce[]): Promise<PauseReply[]> {
  if (pauses.length === 0) return [];
  const seqs = pauses.map(({ seq }) => seq);
  const [rows, names] = await Promise.all([
    storeOf(workspace).select({ seq: details.seq, body: details.body }).from(details).where(anyOf(details.seq, seqs)),
    staffNames(
      workspace,
      pauses.flatMap(({ by }) => by ?? []),
    ),
  ]);
  const told = new Map(rows.map(({ seq, body }) => [seq, JSON.parse(body) as Detail]));
  return pauses.map((pause) => {
    const { id, then, match, limit, seq, by, at } = pause;
    const tenant_id = match.tenantKey ? shownId(told.get(seq)?.tenant_id, match.tenantKey) : null;
    return {
      id,
      holds: pausedWords(pause, `tenant ${tenant_id}`),
      then,
      reason: told.get(seq)?.reason ?? null,
      agent: match.agentId ?? null,
      agent_version: match.agentVersion ?? null,
      tool: match.tool ?? null,
      operation: match.operation ?? null,
      kind: match.kind ?? null,
      tenant_id,
      limit: limit?.id ?? null,
      paused_by: by === undefined ? null : (names.get(by) ?? by),
      paused_at: at,
    };
  });
}

/** Those in force, the newest first. */
export async function listPauses(caller: Caller): Promise<PauseReply[]> {
  authorize(caller, "log:read");
  return toReplies(caller, pausesIn(await settingsOf(caller.workspace)).inForce.toReversed());
}

/** Pausing what is already paused in the same way gives that pause. */
export async function pause(caller: Caller, body: unknown): Promise<PauseReply> {
  authorize(caller, "tools:pause");
  const { reason, then, agent, agent_version, tool, operation, kind, tenant_id } = checked(PauseRequest, body);
  if (kind === "read") throw invalid("Reads are paused by naming their tool.");
  const keys = keysOf(caller.workspace);
  const labels = Object.entries({ agentId: agent, agentVersion: agent_version, tool, operation, kind });
  const match = {
    ...Object.fromEntries(labels.flatMap(([field, text]) => (text ? [[field, keys.label(text)]] : []))),
    ...(tenant_id && { tenantKey: keys.id(tenant_id) }),
  };
  const started = await change(caller, async (book) => {
    const pauses = await pausesUnderLock(book);
    if (pauses.inForce.filter(({ limit }) => !limit).length >= MOST_PAUSES) {
      throw new Refusal(
        409,
        "too_many_pauses",
        `${MOST_PAUSES} pauses are in force. Resume some, and pause more widely.`,
      );
    }
    return startPause(book, caller, pauses, { then, match }, { reason, tenant_id });
  });
  return (await toReplies(caller, [started]))[0] as PauseReply;
}

export async function resume(caller: Caller, id: string, reason?: string): Promise<PauseReply> {
  authorize(caller, "tools:pause");
  const resumed = await change(caller, async (book) => {
    const pauses = await pausesUnderLock(book);
    const found = pauses.inForce.find((one) => one.id === id);
    if (!found) throw new Refusal(404, "not_found", "No such pause is in force. Someone may have resumed it already.");
    const { then, match, limit } = found;
    book.append(staffEvent(caller, "pause.resumed", { data: { id, then, match, limit } }, { reason }));
    savePauses(book, afterResuming(pauses, found, book.now));
    return found;
  });
  return (await toReplies(caller, [resumed]))[0] as PauseReply;
}

export type KnownNames = Record<"agent" | "agent_version" | "tool" | "kind", string[]>;

const MOST_NAMES = 2000;

/** What there is to pause: the names in the catalogue, and those in the last 90 days' calls. */
export async function knownNames(caller: Caller): Promise<KnownNames> {
  authorize(caller, "log:read");
  const { agentId, agentVersion, tool, operation, kind, day, actions } = actionCounts;
  const [seen, { catalogue }] = await Promise.all([
    storeOf(caller.workspace)
      .selectDistinct({ agentId, agentVersion, tool, operation, kind })
      .from(actionCounts)
      .where(and(gt(day, sql`current_date - 90`), gt(actions, 0)))
      .limit(MOST_NAMES),
    settingsOf(caller.workspace),
  ]);
  const calls = [...catalogue.entries, ...seen];
  const distinct = (names: string[]): string[] => [...new Set(names.filter(Boolean))].sort();
  return {
    agent: distinct(seen.map((row) => row.agentId)),
    agent_version: distinct(seen.map((row) => row.agentVersion)),
    tool: distinct(calls.flatMap((call) => (call.tool ? [call.tool, toolName(call)] : []))),
    kind: distinct(calls.map((call) => call.kind)).filter((name) => name !== "read"),
  };
}
