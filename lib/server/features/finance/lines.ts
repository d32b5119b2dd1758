import type { Line } from "@/lib/domain/matching/model";
import { findingKey } from "@/lib/server/core/write/finding-rows";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import type { CsvColumns } from "@/lib/server/platform/csv";
import { type Subject, subjectsByKey } from "../findings/subject";
import { type LineView, linesOf, type PlacedLine, type Run, savedLines } from "./runs";

const PAGE_LINES = 50;

/** A saved line with its action as it reads now, so that erasure shows here too. */
export interface ShownLine extends PlacedLine {
  action?: Subject;
  caseId?: string;
}

export interface LinePage {
  lines: ShownLine[];
  /** The place to go on from, if more follow. */
  next?: number;
}

async function shown({ workspace }: Caller, run: Run, lines: PlacedLine[]): Promise<ShownLine[]> {
  const actions = await subjectsByKey(
    workspace.id,
    lines.flatMap(({ log }) => log?.actionKey ?? []),
  );
  return lines.map((line) => {
    const key = line.log?.actionKey;
    const hasCase = line.outcome === "duplicate" && !run.draft && run.takenBackSeq === null;
    const caseId = hasCase && key ? findingKey(workspace, key, "duplicate_effect") : undefined;
    return { ...line, action: key && actions.get(key), caseId };
  });
}

export async function listLines(
  caller: Caller,
  run: Run,
  view: LineView,
  { after = -1, limit = PAGE_LINES } = {},
): Promise<LinePage> {
  authorize(caller, "finance:read");
  const found = await savedLines(caller, run.id, view, { after, limit: limit + 1 });
  const page = found.slice(0, limit);
  return { lines: await shown(caller, run, page), next: found.length > limit ? page.at(-1)?.place : undefined };
}

type ExportedLine = Partial<Omit<ShownLine, "outcome">> & {
  outcome: Line["outcome"] | "unreadable";
  line?: number;
  cause?: string;
};

export async function* everyLine(caller: Caller, run: Run): AsyncGenerator<ExportedLine> {
  authorize(caller, "finance:read");
  for await (const lines of linesOf(caller, run.id)) yield* await shown(caller, run, lines);
  for (const unreadable of run.file.unreadable) yield { outcome: "unreadable", ...unreadable };
}

const dateOf = (at: number | undefined): Date | undefined => (at === undefined ? undefined : new Date(at));

export const LINE_COLUMNS: CsvColumns<ExportedLine> = {
  outcome: ({ outcome }) => outcome,
  line: ({ row, line }) => row?.line ?? line,
  provider_reference: ({ row }) => row?.reference ?? row?.id,
  provider_time: ({ row }) => dateOf(row?.at),
  provider_amount: ({ row }) => row?.amount,
  provider_currency: ({ row }) => row?.amount.currency,
  booked_amount: ({ row }) => row?.booked,
  booked_currency: ({ row }) => row?.booked.currency,
  matched_by: ({ by, suggestion }) => (suggestion ? "suggested, not confirmed" : by),
  action_id: ({ action }) => action?.actionId,
  tool: ({ action }) => action?.tool,
  log_reference: ({ log }) => log?.reference,
  log_time: ({ log }) => dateOf(log?.at),
  log_amount: ({ log }) => log?.amount,
  log_currency: ({ log }) => log?.amount?.currency,
  cause: ({ cause }) => cause,
  seen_before: ({ row }) => row && row.seen === true,
};
