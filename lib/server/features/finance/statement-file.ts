import { createHash } from "node:crypto";
import { and, eq } from "drizzle-orm";
import { statementMappings } from "@/db/schema/finance";
import { storeOf } from "@/db/store";
import type { ProviderRow } from "@/lib/domain/matching/model";
import { findZone, isDay, type Span, spanOfDays, UTC, type Zone } from "@/lib/domain/zones";
import type { Caller } from "@/lib/server/platform/caller";
import { invalid, Refusal } from "@/lib/server/platform/errors";
import { keysOf } from "@/lib/server/platform/keys";
import type { Mapping } from "@/lib/sources/statements/mapping";
import { type Answers, NeedsAnswer, UnreadableFile } from "@/lib/sources/statements/problems";
import { readStatement, type Statement } from "@/lib/sources/statements/statement";
import type { Run } from "./runs";

export interface FileOptions extends Answers {
  from?: string;
  to?: string;
  askMapping?: boolean;
}

/** A statement, ready to be set against the log. */
export interface PeriodStatement extends Pick<Run, "fromDay" | "toDay" | "timeZone" | "file"> {
  /** The same for the same refunds over the same period, however the file was saved. */
  digest: string;
  rows: ProviderRow[];
}

export function zoneNamed(name: string): Zone {
  const zone = findZone(name);
  if (zone) return zone;
  throw invalid(`"${name}" is not a time zone. Give a name such as Europe/Berlin, or an offset such as +02:00.`);
}

export const periodOf = ({ fromDay, toDay, timeZone }: Pick<Run, "fromDay" | "toDay" | "timeZone">): Span =>
  spanOfDays(fromDay, toDay, zoneNamed(timeZone));

async function savedMapping({ workspace }: Caller, signature: string): Promise<Mapping | undefined> {
  const [saved] = await storeOf(workspace)
    .select()
    .from(statementMappings)
    .where(and(eq(statementMappings.workspaceId, workspace.id), eq(statementMappings.signature, signature)));
  return saved?.mapping;
}

export async function keepMapping({ workspace }: Caller, { mapped }: PeriodStatement["file"]): Promise<void> {
  if (!mapped) return;
  await storeOf(workspace)
    .insert(statementMappings)
    .values({ workspaceId: workspace.id, ...mapped })
    .onConflictDoUpdate({ target: [statementMappings.workspaceId, statementMappings.signature], set: mapped });
}

function asRefusal(error: unknown): never {
  if (error instanceof NeedsAnswer) throw new Refusal(400, "needs_answer", error.message, { question: error.question });
  throw error instanceof UnreadableFile ? new Refusal(400, "unreadable_file", error.message) : error;
}

function noDates({ file }: Statement): Refusal {
  const [first] = file.unreadable;
  const cause = first ? `No row can be read. Line ${first.line}: ${first.cause}` : "The file has a header and no rows.";
  return new Refusal(400, "unreadable_file", cause);
}

function digestOf({ refunds, file }: Statement, period: string[]): string {
  const digest = createHash("sha256").update(JSON.stringify([period, file.format]));
  for (const { line: _, ...row } of refunds) digest.update(JSON.stringify(row));
  return digest.digest("hex").slice(0, 20);
}

/** Reads a file and settles its period and time zone. */
export async function readStatementFile(
  caller: Caller,
  path: string,
  options: FileOptions,
  onProgress?: (share: number) => void,
): Promise<PeriodStatement> {
  const askedZone = options.timeZone === undefined ? undefined : zoneNamed(options.timeZone);
  for (const day of [options.from, options.to]) {
    if (day !== undefined && !isDay(day)) throw invalid(`"${day}" is not a date. Write it like 2026-07-31.`);
  }
  const statement = await readStatement(path, {
    ...options,
    keys: keysOf(caller.workspace),
    savedMapping: (signature) => savedMapping(caller, signature),
    onProgress,
  }).catch(asRefusal);

  const { span, file, refunds } = statement;
  const zone = askedZone ?? findZone(statement.timeZone ?? "") ?? UTC;
  const fromDay = options.from ?? (span && zone.dayOf(span.first));
  const toDay = options.to ?? (span && zone.dayOf(span.last));
  if (!fromDay || !toDay || (!span && file.unreadableRows > 0)) throw noDates(statement);
  if (fromDay > toDay) throw invalid(`The period would run from ${fromDay} back to ${toDay}. Check its two ends.`);
  const digest = digestOf(statement, [fromDay, toDay, zone.name]);
  return { digest, rows: refunds, file, fromDay, toDay, timeZone: zone.name };
}
