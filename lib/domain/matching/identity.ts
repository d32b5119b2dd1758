import { addTo } from "../collections";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../durations";
import type { Zone } from "../zones";
import { isMadeUp, type ProviderRow, type RowDetails, reversalId } from "./model";

/** The file that some rows came from. */
export interface Origin {
  zone: Zone;
  /** Equal for files that are certain to take ids from the same columns. A mapped file has none. */
  layout?: string;
}

/** A row of another run. */
interface Known {
  id: string;
  details: RowDetails;
  row: ProviderRow;
  /** Its time as its file wrote it. */
  wall: number;
  sameLayout: boolean;
}

/** One way of being alike. Rows that share a mark are the same if `confirms` agrees. */
interface Likeness {
  markOf(at: number, wall: number): number;
  /** How far the other file's clock is behind. */
  shift?: number;
  confirms?(wall: number, known: Known): boolean;
}

const ZONE_STEP_MS = 15 * MINUTE_MS;
/** Under a day, or the same amount on the next day would pass for a row in another zone. */
const SHIFTS = Array.from({ length: 95 }, (_, step) => (step + 1) * ZONE_STEP_MS).flatMap((shift) => [shift, -shift]);
const SAMPLE_ROWS = 200;

const detailsOf = (row: ProviderRow): RowDetails => {
  const { id, reference, paymentKeys, actionKey, amount, mayBeConverted } = row.asRead ?? row;
  return { id, reference, paymentKeys, actionKey, amount, mayBeConverted };
};

/** A saved row under its lasting id, without what other files added to it: those may since have been taken back. */
export const asItsFileHasIt = (row: ProviderRow): ProviderRow =>
  row.asRead ? { ...row, ...detailsOf(row), id: row.id } : row;

/** Adds to a row what another file says of it. */
export function fillIn(row: ProviderRow, other: RowDetails): void {
  const isFuller =
    (other.reference && !row.reference) ||
    (other.actionKey && !row.actionKey) ||
    (other.paymentKeys.length > 0 && row.paymentKeys.length === 0) ||
    (row.mayBeConverted && !other.mayBeConverted);
  if (!isFuller) return;
  row.asRead = detailsOf(row);
  row.reference ??= other.reference;
  row.actionKey ??= other.actionKey;
  if (row.paymentKeys.length === 0) row.paymentKeys = other.paymentKeys;
  if (row.mayBeConverted && !other.mayBeConverted) Object.assign(row, { amount: other.amount, mayBeConverted: false });
}

const namesOf = (row: ProviderRow, { id, reference }: RowDetails): string[] =>
  reference === undefined ? [row.id, id] : [row.id, id, row.reversal ? reversalId(reference) : reference];

const paymentsDiffer = (a: RowDetails, b: RowDetails): boolean =>
  a.paymentKeys.length > 0 && b.paymentKeys.length > 0 && !a.paymentKeys.some((key) => b.paymentKeys.includes(key));

function idsDiffer(a: RowDetails, b: RowDetails): boolean {
  if (a.reference && b.reference) return a.reference !== b.reference;
  const hasEntryId = ({ id, reference }: RowDetails): boolean =>
    !isMadeUp(id) && id !== reference && id !== reversalId(reference ?? "");
  return hasEntryId(a) && hasEntryId(b) && a.id !== b.id;
}

const sumOf = ({ reversal, booked }: ProviderRow): string => `${reversal} ${Math.abs(booked.minor)} ${booked.currency}`;

/** The same minute or day, where one of the two files shows no more than that. */
const cutTo = (unit: number): Likeness => ({
  markOf: (_, wall) => Math.floor(wall / unit),
  confirms: (wall, known) => wall % unit === 0 || known.wall % unit === 0,
});

const SAME_CLOCK: Likeness = { markOf: (_, wall) => wall };
const SAME_INSTANT: Likeness = { markOf: (at) => at };

/**
 * Finds which of a file's rows other runs already have, and gives each the id that it had there. A row is known by an
 * id where both files have one, and else by its amount and time, however each file wrote the time.
 */
export class Recogniser {
  private readonly byName = new Map<string, ProviderRow>();
  private readonly recognised = new Set<ProviderRow>();
  private readonly takenIds = new Set<string>();
  private readonly unclaimed: Known[] = [];

  /** `span` holds the times of the file's first and last rows, of any type. */
  constructor(
    private readonly rows: readonly ProviderRow[],
    private readonly origin: Origin,
    private readonly span: { first: number; last: number },
  ) {
    for (const row of rows) for (const name of namesOf(row, row.asRead ?? row)) this.byName.set(name, row);
  }

  private claim(row: ProviderRow, { id, details }: Pick<Known, "id" | "details">): void {
    fillIn(row, details);
    if (this.recognised.has(row)) return;
    if (row.id !== id) Object.assign(row, { asRead: detailsOf(row), id });
    this.recognised.add(row);
    this.takenIds.add(id);
  }

  /** Call it with each row of the other runs, the oldest run first. */
  meet(known: ProviderRow, { zone, layout }: Origin): void {
    const details = known.asRead ?? known;
    for (const name of namesOf(known, details)) {
      const row = this.byName.get(name);
      if (!row || (isMadeUp(name) && paymentsDiffer(row, details))) continue;
      if (this.takenIds.has(known.id) && row.id !== known.id) continue;
      this.claim(row, { id: known.id, details });
      return;
    }
    const sameLayout = layout !== undefined && layout === this.origin.layout;
    this.unclaimed.push({ id: known.id, details, row: known, wall: zone.wallOf(known.at), sameLayout });
  }

  private left(): { rows: ProviderRow[]; known: Known[] } {
    const known = this.unclaimed.filter(({ id }) => !this.takenIds.has(id));
    return { known, rows: known.length > 0 ? this.rows.filter((row) => !this.recognised.has(row)) : [] };
  }

  private pairUp({ markOf, shift = 0, confirms }: Likeness, agrees: (row: ProviderRow, known: Known) => boolean): void {
    const { rows, known } = this.left();
    const groups = new Map<string, Known[]>();
    for (const one of known) addTo(groups, `${sumOf(one.row)} ${markOf(one.row.at + shift, one.wall + shift)}`, one);
    for (const row of rows) {
      const wall = this.origin.zone.wallOf(row.at);
      const same = groups
        .get(`${sumOf(row)} ${markOf(row.at, wall)}`)
        ?.find((one) => !this.takenIds.has(one.id) && (confirms?.(wall, one) ?? true) && agrees(row, one));
      if (same) this.claim(row, same);
    }
  }

  /** A file holds every row of the time that it covers. If most that it lacks are there some hours off, that is why. */
  private shiftsShown(): number[] {
    const { rows, known } = this.left();
    const missing = known.filter(
      ({ row, wall }) => row.at >= this.span.first && row.at <= this.span.last && wall % DAY_MS !== 0,
    );
    if (missing.length === 0) return [];
    const sample = missing.filter((_, place) => place % Math.ceil(missing.length / SAMPLE_ROWS) === 0);
    const present = new Set(rows.map((row) => `${sumOf(row)} ${this.origin.zone.wallOf(row.at)}`));
    const votes = new Map(
      SHIFTS.map((shift) => [
        shift,
        sample.filter(({ row, wall }) => present.has(`${sumOf(row)} ${wall + shift}`)).length,
      ]),
    );
    const votesFor = (shifts: number[]): number => shifts.reduce((sum, shift) => sum + (votes.get(shift) ?? 0), 0);
    // Clocks may have changed within the period in one of the two zones, so two shifts an hour apart go together.
    const best = SHIFTS.map((shift) => [shift, shift + HOUR_MS]).reduce((a, b) => (votesFor(b) > votesFor(a) ? b : a));
    return votesFor(best) * 2 > sample.length ? best.filter((shift) => votes.get(shift)) : [];
  }

  private pairUpUnlessDifferent(likeness: Likeness): void {
    const agrees = (row: ProviderRow, { details }: Known): boolean =>
      !idsDiffer(detailsOf(row), details) && !paymentsDiffer(row, details);
    this.pairUp(likeness, agrees);
  }

  /** Gives the rows that other runs have. */
  finish(): ReadonlySet<ProviderRow> {
    for (const likeness of [SAME_CLOCK, SAME_INSTANT]) this.pairUpUnlessDifferent(likeness);
    // Another mapping may take its ids from other columns. The very second then says more than they do.
    const toTheSecond = (wall: number, known: Known): boolean => !known.sameLayout && wall % MINUTE_MS !== 0;
    for (const likeness of [SAME_CLOCK, SAME_INSTANT]) this.pairUp({ ...likeness, confirms: toTheSecond }, () => true);
    for (const shift of this.shiftsShown()) this.pairUpUnlessDifferent({ ...SAME_CLOCK, shift });
    for (const unit of [MINUTE_MS, DAY_MS]) this.pairUpUnlessDifferent(cutTo(unit));

    // Equal rows are numbered within their file, so a new one may have been given the id of another.
    const knownIds = new Set([...this.takenIds, ...this.unclaimed.map(({ id }) => id)]);
    for (const row of this.rows) {
      while (!this.recognised.has(row) && knownIds.has(row.id)) row.id += "+";
    }
    return this.recognised;
  }
}
