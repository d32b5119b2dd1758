import type { Mapping } from "./mapping";

export type DateOrder = "day-first" | "month-first";
export type DecimalMark = "point" | "comma";

/** What a person has said about a file, where the file does not say. */
export interface Answers {
  dateOrder?: DateOrder;
  decimalMark?: DecimalMark;
  timeZone?: string;
  mapping?: Mapping;
}

export interface CellQuestion {
  about: "dateOrder" | "decimalMark" | "timeZone";
  line: number;
  column: string;
  value: string;
}

export interface MappingQuestion {
  about: "mapping";
  columns: string[];
  /** The first rows, to choose columns by. */
  sample: string[][];
  /** The mapping saved for these columns, if there is one. */
  saved?: Mapping;
  /** What the file is recognised as. A mapping then serves this run alone. */
  format?: string;
}

export type Question = CellQuestion | MappingQuestion;

export function wordQuestion(question: Question): string {
  if (question.about === "mapping") {
    return `This is not a Stripe, Adyen or PayPal export. Its columns are: ${question.columns.join(", ")}.`;
  }
  const where = `Line ${question.line} has "${question.value}" under "${question.column}"`;
  if (question.about === "timeZone") return `${where}, which does not name one time zone. Which is it?`;
  const choice =
    question.about === "dateOrder"
      ? "Does the day or the month come first?"
      : "Is the decimal mark a point or a comma?";
  return `${where}, which can be read two ways. ${choice}`;
}

/** The file cannot be read without a guess. */
export class NeedsAnswer extends Error {
  constructor(readonly question: Question) {
    super(wordQuestion(question));
  }
}

/** The file as a whole cannot be read. The message says why, and is safe to show. */
export class UnreadableFile extends Error {}
