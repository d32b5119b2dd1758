import type { IngestReply, Rejection } from "@/sdk/src/contract";
import { formatCount, plural } from "./words";

export interface FileRejection extends Rejection {
  file: string;
  line: number;
  /** The shape of what was left out, without its values. */
  example?: string;
}

export interface ImportReport extends IngestReply {
  /** The first of them, in the order of the files. */
  rejected: FileRejection[];
  rejected_count: number;
  /** How many spans were read. Only tool calls, and what names their conversation and agent, become events. */
  spans: number;
  /** Spans of no known convention, from traces that gave nothing. */
  ignored: number;
}

export const emptyReport = (): ImportReport => ({
  accepted: 0,
  duplicates: 0,
  rejected: [],
  rejected_count: 0,
  spans: 0,
  ignored: 0,
});

export function summaryOf({ accepted, duplicates, rejected_count, spans, ignored }: ImportReport): string {
  const source = spans > 0 ? ` from ${plural(spans, "span")}` : "";
  const others = [
    duplicates > 0 && `${formatCount(duplicates)} already recorded`,
    rejected_count > 0 && `${formatCount(rejected_count)} rejected`,
    ignored > 0 && `${plural(ignored, "span")} of no known convention ignored`,
  ];
  return `${[`${plural(accepted, "new event")}${source}`, ...others.filter(Boolean)].join(", ")}.`;
}

/** Many records may share a line, so their number is given too when it says more. */
export const placeOf = ({ line, index }: FileRejection): string =>
  line === index + 1 ? `line ${line}` : `line ${line}, record ${index + 1}`;

/** One line for each, with the shape of each kind the first time that it comes. */
export function linesOf(rejected: readonly FileRejection[], place: (one: FileRejection) => string): string[] {
  return rejected.flatMap((one, at) => {
    const isNew = one.example && rejected.findIndex(({ example }) => example === one.example) === at;
    return [`${place(one)}: ${one.message}`, ...(isNew ? [`  Its shape: ${one.example}`] : [])];
  });
}
