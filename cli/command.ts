import type { OperatorCaller } from "@/lib/server/platform/caller";

export interface Option {
  /** The value's name in help, such as `FILE`. An option with none is a switch. */
  value?: string;
  required?: boolean;
  help: string;
}

export type Options = Record<string, Option>;

type Values<O extends Options> = {
  [Name in keyof O]: O[Name] extends { value: string }
    ? O[Name] extends { required: true }
      ? string
      : string | undefined
    : boolean;
};

export interface Invocation<O extends Options = Options> {
  /** As many as `Command.args` asks for. */
  args: string[];
  options: Values<O>;
  json: boolean;
  /** Opens the install, and acts in the workspace that `--workspace` names. Offline commands never call it. */
  caller(): Promise<OperatorCaller>;
  /** Says how far long work has come, on standard error. Call it as often as you like. */
  progress(text: string): void;
}

export interface Outcome {
  /** Printed with `--json`. */
  json: unknown;
  /** Printed otherwise. */
  text: string;
  /** A check failed or input was refused: the exit code is 1. */
  failed?: boolean;
}

export interface Command<O extends Options = Options> {
  /** The words that call it, such as `key create`. */
  name: string;
  /** `FILE` is one argument, `[FILE]` at most one, and `FILE…` one or more. */
  args?: string;
  summary: string;
  options?: O;
  /** A thrown `Refusal` or `SetupError` exits with 1, and a `UsageError` with 2. */
  run(invocation: Invocation<O>): Promise<Outcome | undefined>;
}

/** Types `options` from their description. Each module of cli/commands exports a list of these as `commands`. */
export const defineCommand = <const O extends Options>(command: Command<O>): Command => command as Command;

export class UsageError extends Error {
  override readonly name = "UsageError";
}

/** Splits a value such as `gate,record`. */
export const commaList = (value: string | undefined): string[] =>
  (value ?? "")
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);

/** Lines up rows of text in columns. */
export function columns(rows: string[][]): string {
  const width = (column: number) => rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0);
  const widths = (rows[0] ?? []).map((_, column) => width(column));
  const line = (row: string[]) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ");
  return rows.map((row) => line(row).trimEnd()).join("\n");
}
