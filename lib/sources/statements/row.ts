import { fromHundredths, minorDigits, toMinor } from "@/lib/domain/money";
import { findZone, UTC, type Zone } from "@/lib/domain/zones";
import { LIMITS, type Money } from "@/sdk/src/contract";
import { readTime, readZone, type WallTime } from "./dates";
import { type Column, type Layout, type RowKind, simplify } from "./layout";
import { isBlank, readNumber } from "./numbers";
import { type Answers, type CellQuestion, NeedsAnswer } from "./problems";
import { timeCell } from "./spelling";
import { type Cell, type TableRow, textOf } from "./table";

/** Its message names the column but never the value, which could be anyone's and is saved with the run. */
export class UnreadableRow extends Error {}

/** The parts of a row that say which refund it is. */
export interface RefundCells {
  id?: string;
  reference?: string;
  payments: string[];
  actionId?: string;
  amount: Money;
  mayBeConverted: boolean;
}

export interface ReadRow {
  kind: RowKind;
  /** Absent, as are the times, for a line of totals or a note. A row of fees may have a time and no amount. */
  booked?: Money;
  at?: number;
  /** Its time as the file writes it, which no choice of zone changes. */
  wall?: number;
  refund?: RefundCells;
}

const negated = ({ minor, currency }: Money): Money => ({ minor: 0 - Math.abs(minor), currency });

const isTotalLabel = (cell: Cell): boolean => /^(sub|grand)?(totals?|sum)$/.test(simplify(cell));

/** Reads the rows of one file. Where a cell has two readings and no answer chooses one, it asks. */
export class RowReader {
  /** The zone that the file names for its times. A region wins over UTC, which is also British winter time. */
  ownZone?: string;
  private readonly zones = new Map<string, ReturnType<typeof readZone>>();
  /** So that rows share one string for a currency. */
  private readonly currencies = new Map<string, string>();
  private readonly askedZone: Zone | undefined;
  private row: TableRow = { line: 0, cells: [] };

  constructor(
    private readonly layout: Layout,
    private readonly width: number,
    private readonly answers: Answers,
  ) {
    this.askedZone = answers.timeZone === undefined ? undefined : findZone(answers.timeZone);
  }

  private text(column: Column | string | undefined): string {
    return typeof column === "function" ? textOf(column(this.row.cells)) : (column ?? "");
  }

  private has(column: Column | undefined): boolean {
    return !isBlank(this.text(column));
  }

  private ask(about: CellQuestion["about"], column: Column, value = this.text(column)): never {
    throw new NeedsAnswer({ about, line: this.row.line, column: column.heading, value });
  }

  private refuse(column: Column, fault: string): never {
    throw new UnreadableRow(`"${column.heading}" ${this.has(column) ? fault : "is empty"}.`);
  }

  private number(column: Column): string {
    const cell = column(this.row.cells);
    const { decimalMark } = this.answers;
    if (decimalMark) {
      return readNumber(cell, decimalMark) ?? this.refuse(column, `is not a number with a decimal ${decimalMark}`);
    }
    if (typeof cell === "string" && /^-?\d+(\.\d\d)?$/.test(cell)) return cell;
    const [point, comma] = [readNumber(cell, "point"), readNumber(cell, "comma")];
    if (point && comma && point !== comma) this.ask("decimalMark", column);
    return point ?? comma ?? this.refuse(column, "is not a number");
  }

  private currency(column: Column | string): string {
    const text = this.text(column);
    const code = this.currencies.get(text) ?? simplify(text).toUpperCase();
    if (typeof column === "function" && !/^[A-Z]{3}$/.test(code))
      this.refuse(column, "is not a three-letter currency code");
    this.currencies.set(text, code);
    return code;
  }

  private money(amount: Column, currencyColumn: Column | string): Money {
    const currency = this.currency(currencyColumn);
    const { scale } = this.layout;
    const number = this.number(amount);
    const named = /[A-Z]{3}/.exec(this.text(amount))?.[0];
    if (named && named !== currency) this.refuse(amount, "names another currency than its row");
    // Yen have no decimals, which is just how whole numbers read.
    const read = toMinor(number, scale ? "JPY" : currency);
    const minor = scale === "hundredths" && read !== undefined ? fromHundredths(read, currency) : read;
    const decimals = scale === "minor" ? 0 : minorDigits(currency);
    return { minor: minor ?? this.refuse(amount, `has more than ${decimals} decimals, or is too large`), currency };
  }

  private booked(): Money {
    const { amount, debit, currency, isDebit } = this.layout;
    if (isDebit?.(this.row.cells)) return negated(this.money(amount, currency));
    const taken = debit && this.has(debit) ? this.money(debit, currency) : undefined;
    if (!taken) return this.money(amount, currency);
    const added = !this.has(amount) ? 0 : this.money(amount, currency).minor;
    return { ...taken, minor: added - Math.abs(taken.minor) };
  }

  private wallTime(): WallTime {
    const { time } = this.layout;
    const cell = timeCell(this.layout, this.row.cells);
    const { dateOrder } = this.answers;
    if (dateOrder) return readTime(cell, dateOrder) ?? this.refuse(time, `is not a ${dateOrder} date`);
    const dayFirst = readTime(cell, "day-first");
    if (dayFirst && /^\d{4}/.test(String(cell))) return dayFirst;
    const monthFirst = readTime(cell, "month-first");
    if (dayFirst && monthFirst && dayFirst.wall !== monthFirst.wall) this.ask("dateOrder", time);
    return dayFirst ?? monthFirst ?? this.refuse(time, "is not a date");
  }

  private instantOf({ wall, zone = this.text(this.layout.zone) }: WallTime): number {
    if (zone === "") return (this.askedZone ?? UTC).instantOf(wall);
    if (!this.zones.has(zone)) this.zones.set(zone, readZone(zone));
    const own = this.zones.get(zone);
    if (own && (this.ownZone ?? UTC.name) === UTC.name) this.ownZone = own.name;
    const column = typeof this.layout.zone === "function" ? this.layout.zone : this.layout.time;
    return (own ?? this.askedZone ?? this.ask("timeZone", column, zone.slice(0, 40))).instantOf(wall);
  }

  private times(): Pick<ReadRow, "at" | "wall"> {
    const time = this.wallTime();
    return { at: this.instantOf(time), wall: time.wall };
  }

  private id(column: Column | undefined): string | undefined {
    const cell = column?.(this.row.cells);
    // `="0012"` is how an export keeps a spreadsheet from taking an id for a number.
    const text = textOf(cell).replace(/^="(.*)"$/, "$1");
    if (!column || isBlank(text)) return undefined;
    if ((typeof cell === "number" && cell >= 1e15) || /^\d[.,]\d+e\+\d+$/i.test(text)) {
      this.refuse(column, "has been rounded by a spreadsheet. Use the file as the provider exported it");
    }
    if (text.length > LIMITS.idLength || /[\p{Cc}\p{Cs}]/u.test(text)) this.refuse(column, "is not an id");
    return text;
  }

  private refund(booked: Money): RefundCells {
    const { id, reference, isPayment, payments, actionId, customer } = this.layout;
    const source = this.id(reference);
    const sourceIsPayment = source !== undefined && isPayment?.test(source);
    const { amount, currency } = customer ?? {};
    const facing = amount && currency && this.has(amount) ? this.money(amount, currency) : undefined;
    const paid = facing?.minor ? facing : booked;
    return {
      id: this.id(id),
      reference: sourceIsPayment ? undefined : source,
      payments: [...payments.map((column) => this.text(column)), sourceIsPayment ? source : ""].filter(
        (one) => !isBlank(one),
      ),
      actionId: this.has(actionId) ? this.text(actionId) : undefined,
      amount: { minor: Math.abs(paid.minor), currency: paid.currency },
      mayBeConverted: customer !== undefined && paid === booked,
    };
  }

  private kindOf(minor: number): RowKind {
    const { isSigned, refundSign, doubtsTypes, amount, type } = this.layout;
    const kind = this.layout.kind(this.row.cells, minor);
    if (kind === "refund" && isSigned && minor > 0) return "reversal";
    if (kind === "refund" && refundSign && minor * refundSign < 0) {
      this.refuse(
        amount,
        "has the other sign than most refunds. If the money came back, give the row a failure's type",
      );
    }
    if (kind !== "unknown") return kind;
    // A type that is not known matters only if the row may be a refund.
    // U+FFFD stands for bytes that could not be decoded, and so for a name that may be any.
    return minor < 0 || doubtsTypes || /refund|\ufffd/i.test(this.text(type)) ? "unknown" : "other";
  }

  /** A line of totals, a note, or a row such as Adyen's fees that has no gross amount. */
  private withoutMoney(): ReadRow | undefined {
    const { isFrame, type, time, amount, debit, netDebit } = this.layout;
    const { cells } = this.row;
    if (isFrame?.(cells)) return { kind: "other" };
    const hasAmount = this.has(amount) || this.has(debit);
    if (hasAmount && (/\d/.test(this.text(time)) || !cells.some(isTotalLabel))) return undefined;
    if (type && ["refund", "reversal"].includes(this.layout.kind(cells, -1))) return undefined;
    if (hasAmount || !this.has(time)) return { kind: "other" };
    if (!type && this.text(amount) === "") return undefined;
    const when = timeCell(this.layout, cells);
    if (!readTime(when, "day-first") && !readTime(when, "month-first")) return { kind: "other" };
    return { kind: type ? this.kindOf(this.has(netDebit) ? -1 : 1) : "other", ...this.times() };
  }

  read(row: TableRow): ReadRow {
    this.row = row;
    const { cells } = row;
    const moneyless = this.withoutMoney();
    if (moneyless) return moneyless;
    if (cells.length < this.width) {
      throw new UnreadableRow(`The row has ${cells.length} cells, and the header ${this.width}. It may be cut off.`);
    }
    if (cells.length > this.width && cells.slice(this.width).some(textOf)) {
      throw new UnreadableRow("The row has more cells than the header. A value may hold an unquoted separator.");
    }
    const { type } = this.layout;
    if (type && this.text(type) === "") this.refuse(type, "is empty");
    const booked = this.booked();
    const kind = this.kindOf(booked.minor);
    const { at, wall } = this.times();
    return {
      kind,
      booked,
      at,
      wall,
      refund: kind === "refund" || kind === "reversal" ? this.refund(booked) : undefined,
    };
  }
}
