import { createHash } from "node:crypto";
import { DEFAULT_ACCOUNT, statementAccounts } from "@/lib/domain/ledger/accounts";
import type { ProviderRow } from "@/lib/domain/matching/model";
import { listed } from "@/lib/domain/words";
import { findZone, isDay, type Span, spanOfDays, UTC, type Zone } from "@/lib/domain/zones";
import { settingsOf } from "@/lib/server/core/log/settings";
import type { Caller } from "@/lib/server/platform/caller";
import { invalid, Refusal } from "@/lib/server/platform/errors";
import { keysOf } from "@/lib/server/platform/keys";
import { type Answers, NeedsAnswer, UnreadableFile } from "@/lib/sources/statements/problems";
import { readStatement, type Statement } from "@/lib/sources/statements/statement";
import { savedMapping } from "./mappings";
import type { Run } from "./runs";

export interface FileOptions extends Answers {
  account?: string;
  from?: string;
  to?: string;
  askMapping?: boolean;
}

/** A statement, ready to be set against the log. */
export interface PeriodStatement extends Pick<Run, "account" | "fromDay" | "toDay" | "timeZone" | "file"> {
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

/** The account that was named, or the only one that there is. */
function accountAmong(accounts: string[], named: string | undefined): string {
  const account = named ?? (accounts.length === 1 ? accounts[0] : DEFAULT_ACCOUNT);
  if (account !== undefined && accounts.includes(account)) return account;
  const problem = named === undefined ? "Say which account the statement is of" : `No refund tool pays from "${named}"`;
  throw invalid(`${problem}. The catalogue has ${listed(accounts)}.`);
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
  const account = accountAmong(statementAccounts((await settingsOf(caller.workspace)).catalogue), options.account);
  const statement = await readStatement(path, {
    ...options,
    account,
    keys: keysOf(caller.workspace),
    savedMapping: (signature) => savedMapping(caller, signature),
    onProgress,
  }).catch(asRefusal);

  const { file, refunds } = statement;
  const { span } = file;
  const zone = askedZone ?? findZone(statement.timeZone ?? "") ?? UTC;
  const fromDay = options.from ?? (span && zone.dayOf(span.first));
  const toDay = options.to ?? (span && zone.dayOf(span.last));
  if (!fromDay || !toDay || (!span && file.unreadableRows > 0)) throw noDates(statement);
  if (fromDay > toDay) throw invalid(`The period would run from ${fromDay} back to ${toDay}. Check its two ends.`);
  const digest = digestOf(statement, [fromDay, toDay, zone.name, ...(account === DEFAULT_ACCOUNT ? [] : [account])]);
  return { digest, account, rows: refunds, file, fromDay, toDay, timeZone: zone.name };
}
