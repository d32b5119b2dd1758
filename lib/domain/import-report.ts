import type { IngestReply, Rejection } from "@/sdk/src/contract";
import { formatCount, plural } from "./words";

export interface FileRejection extends Rejection {
  file: string;
  line: number;
}

export interface ImportReport extends IngestReply {
  /** The first of them, in the order of the files. */
  rejected: FileRejection[];
  rejected_count: number;
  /** How many spans were read. Only tool calls, and what names their conversation and agent, become events. */
  spans: number;
}

export const emptyReport = (): ImportReport => ({
  accepted: 0,
  duplicates: 0,
  rejected: [],
  rejected_count: 0,
  spans: 0,
});

export function summaryOf({ accepted, duplicates, rejected_count, spans }: ImportReport): string {
  const source = spans > 0 ? ` from ${plural(spans, "span")}` : "";
  const others = [
    duplicates > 0 && `${formatCount(duplicates)} already recorded`,
    rejected_count > 0 && `${formatCount(rejected_count)} rejected`,
  ];
  return `${[`${plural(accepted, "new event")}${source}`, ...others.filter(Boolean)].join(", ")}.`;
}

/** Many records may share a line, so their number is given too when it says more. */
export const placeOf = ({ line, index }: FileRejection): string =>
  line === index + 1 ? `line ${line}` : `line ${line}, record ${index + 1}`;
