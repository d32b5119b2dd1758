import type { Store } from "@/db/store";
import type { Action } from "@/lib/domain/action";
import { addTo, valueAt } from "@/lib/domain/collections";
import type { Key } from "@/lib/domain/envelope";
import {
  addShare,
  bucketOf,
  type Call,
  copyOf,
  covers,
  isIn,
  type Share,
  shareOf,
  type Total,
  type TotalQuestion,
} from "@/lib/domain/limits/buckets";
import type { Limit } from "@/lib/domain/limits/schema";
import type { Keys } from "@/lib/server/platform/keys";
import { type CountedRow, callIn, countedColumns, type Lane, laneOf, shareIn, UNTIMED } from "./counted";
import {
  comparePlaces,
  emptyMark,
  type Mark,
  markKeyOf,
  moved,
  placeOf,
  readMarks,
  readStretches,
  readUntimed,
  type Stretch,
  scopeKeyOf,
  writeMarks,
} from "./marks";

/** An action that this transaction has loaded: as it is stored, and as it now stands. */
export interface Pending {
  row?: CountedRow;
  action?: Action;
}

/** The most actions that one commit reads for its totals, unless it has so many that each would get too few. */
const ROWS_A_COMMIT = 1000;
const FEWEST_ROWS_A_BUCKET = 32;
/** A mark is written only when that saves the next call this many rows. */
const WORTH_A_MARK = 12;
/** Only a transcript makes actions with no time, and none holds this many changes. */
const MOST_UNTIMED = 5000;

/**
 * A reading is asked for before the lock's time is known, so its window may start this much too early, and never late.
 * An action can then count for a moment longer than it should.
 */
const LEEWAY_MS = 250;

interface Reading extends TotalQuestion {
  markKey: Key;
  /** As stored. Undefined while the mark is still on its way to `since`. */
  total?: Total;
}

const serves = (reading: Reading, { since }: TotalQuestion): boolean =>
  reading.since <= since && since - reading.since <= LEEWAY_MS;

const FIELDS = Object.keys(countedColumns) as (keyof CountedRow)[];

const isTimed = (row: CountedRow | undefined): row is CountedRow => (row?.countedAt ?? UNTIMED) !== UNTIMED;

const nameOf = ({ limit, bucket }: TotalQuestion): string => JSON.stringify([limit.id, ...Object.values(bucket)]);

const isMember = ({ limit, bucket }: TotalQuestion, call: Call): boolean => isIn(bucket, call) && covers(limit, call);

/** The limits' totals, as one transaction sees them under the workspace's lock. */
export class Totals {
  /** False spares an install whose buckets are all small the search for marks. */
  mayHaveStoredMarks = true;
  /** By the names of their limits and buckets. */
  private readonly readings = new Map<string, Reading[]>();
  /** Those that were looked for. Undefined if there is none. */
  private readonly marks = new Map<Key, Mark | undefined>();
  private readonly unsaved = new Map<Key, Limit>();
  /** The actions with no recorded time, of each conversation that was looked in. */
  private readonly untimed = new Map<Key, CountedRow[]>();

  constructor(
    private readonly store: Store,
    private readonly keys: Keys,
  ) {}

  private readingFor(question: TotalQuestion): Reading | undefined {
    return this.readings.get(nameOf(question))?.find((reading) => serves(reading, question));
  }

  has(question: TotalQuestion): boolean {
    const { conversationKey } = question;
    return this.readingFor(question) !== undefined && (!conversationKey || this.untimed.has(conversationKey));
  }

  /** It has been read, but its bucket is so large that counting it takes more commits. Ask again in the next. */
  isUnfinished(question: TotalQuestion): boolean {
    return this.readingFor(question)?.total === undefined;
  }

  /** Asks at once, so that its queries travel with whatever was asked just before. */
  async load(questions: readonly TotalQuestion[]): Promise<void> {
    if (questions.length === 0) return;
    const byLane = new Map<Lane, Reading[]>();
    // The earliest first, so that the calls which race for one bucket share its reading.
    for (const question of questions.toSorted((a, b) => a.since - b.since)) {
      if (this.readingFor(question)) continue;
      const { limit, bucket, since } = question;
      const reading = { limit, bucket, since, markKey: markKeyOf(this.keys, limit, bucket) };
      addTo(this.readings, nameOf(question), reading);
      addTo(byLane, laneOf(bucket), reading);
    }
    const most = Math.max(FEWEST_ROWS_A_BUCKET, Math.floor(ROWS_A_COMMIT / [...byLane.values()].flat().length));
    await Promise.all([
      this.loadUntimed(questions.flatMap(({ conversationKey }) => conversationKey ?? [])),
      ...[...byLane].map(([lane, readings]) => this.readLane(lane, readings, most)),
    ]);
  }

  private async loadUntimed(keys: Key[]): Promise<void> {
    const conversations = keys.filter((key) => !this.untimed.has(key) && this.untimed.set(key, []));
    if (conversations.length === 0) return;
    for (const row of await readUntimed(this.store, { conversations, most: MOST_UNTIMED })) {
      this.untimed.get(row.conversationKey as Key)?.push(row);
    }
  }

  private async readLane(lane: Lane, readings: Reading[], most: number): Promise<void> {
    const stretches = await readStretches(this.store, lane, {
      markKeys: readings.map(({ markKey }) => markKey),
      values: readings.map(({ bucket }) => (lane !== "workspace" && bucket[lane]) || ""),
      sinces: readings.map(({ since }) => since),
      most,
    });
    for (const [place, reading] of readings.entries()) this.take(reading, stretches[place] as Stretch, most);
  }

  private take(reading: Reading, stretch: Stretch, most: number): void {
    const { limit, markKey, since } = reading;
    const cut = stretch.rows.length >= most;
    const mark = moved(stretch, since, cut, (row) => (isMember(reading, callIn(row)) ? shareIn(row) : undefined));
    if (!cut) reading.total = copyOf(mark.total);
    if (stretch.rows.length >= WORTH_A_MARK) {
      // From more than a window behind, it is quicker to count the window afresh.
      this.marks.set(markKey, since - mark.fromAt > limit.within_s * 1000 ? emptyMark() : mark);
      this.unsaved.set(markKey, limit);
    } else if (!this.marks.has(markKey)) this.marks.set(markKey, stretch.mark);
  }

  /**
   * What stands in the bucket now. `pending` are the actions that this transaction has changed. One that is given
   * without its `action` is left out.
   */
  totalFor(question: TotalQuestion, pending: Iterable<Pending>): Total {
    const { since, total: stored } = this.readingFor(question) ?? {};
    if (since === undefined || !stored) throw new Error(`The total of ${question.limit.id} was not declared.`);
    const { conversationKey } = question;
    const total = copyOf(stored);
    const count = (call: Call, share: Share | undefined, sign: 1 | -1): void => {
      if (!share || !isMember(question, call)) return;
      const alongside = conversationKey !== undefined && call.conversationKey === conversationKey;
      if (share.at === undefined ? alongside : share.at >= since) addShare(total, share, sign);
    };
    for (const row of valueAt(this.untimed, conversationKey) ?? []) count(callIn(row), shareIn(row), 1);
    for (const { row, action } of pending) {
      if (row && row.countedAt !== null) count(callIn(row), shareIn(row), -1);
      if (action && isMember(question, action)) count(action, shareOf(action), 1);
    }
    return total;
  }

  private async loadMarks(markKeys: Key[]): Promise<void> {
    const keys = markKeys.filter((key) => !this.marks.has(key) && this.marks.set(key, undefined));
    if (keys.length === 0) return;
    for (const { key, ...mark } of await readMarks(this.store, { keys })) this.marks.set(key, mark);
  }

  get hasMarksToKeep(): boolean {
    return this.mayHaveStoredMarks || this.unsaved.size > 0;
  }

  /** Asks at once for the marks that `follow` will want for these calls, which saves it a round trip. */
  lookAhead(calls: readonly Call[], limits: readonly Limit[]): Promise<void> {
    return this.loadMarks(calls.flatMap((call) => this.marksOver(call, limits)).map(({ markKey }) => markKey));
  }

  private marksOver(call: Call, limits: readonly Limit[]): { limit: Limit; markKey: Key }[] {
    return limits.flatMap((limit) => {
      const bucket = bucketOf(limit, call);
      return bucket ? { limit, markKey: markKeyOf(this.keys, limit, bucket) } : [];
    });
  }

  /** Keeps the marks true to the rows that this transaction changes. It seldom needs a query. */
  async follow(
    changes: readonly { before?: CountedRow; after: CountedRow }[],
    limits: readonly Limit[],
  ): Promise<void> {
    const steps: { limit: Limit; markKey: Key; row: CountedRow; sign: 1 | -1 }[] = [];
    const step = (row: CountedRow | undefined, sign: 1 | -1): void => {
      if (isTimed(row)) steps.push(...this.marksOver(callIn(row), limits).map((mark) => ({ ...mark, row, sign })));
    };
    for (const { before, after } of changes) {
      if (before && countsTheSame(before, after)) continue;
      step(before, -1);
      step(after, 1);
    }

    await this.loadMarks(steps.map(({ markKey }) => markKey));
    for (const { limit, markKey, row, sign } of steps) {
      const mark = this.marks.get(markKey);
      if (!mark || comparePlaces(placeOf(row), mark) < 0) continue;
      addShare(mark.total, shareIn(row) as Share, sign);
      this.unsaved.set(markKey, limit);
    }
  }

  /** Writes the marks that moved or changed. */
  async save(): Promise<void> {
    if (this.unsaved.size === 0) return;
    const marks = [...this.unsaved].map(([key, limit]) => ({
      ...this.marks.get(key),
      key,
      scopeKey: scopeKeyOf(this.keys, limit),
    }));
    await writeMarks(this.store, { marks: JSON.stringify(marks) });
  }
}

/** An attempt that succeeds for the amount that was asked changes no total. */
function countsTheSame(before: CountedRow, after: CountedRow): boolean {
  const paid = (row: CountedRow): string => JSON.stringify(shareIn(row)?.amount);
  const isPayment = (field: keyof CountedRow): boolean => field === "paidMinor" || field === "paidCurrency";
  return FIELDS.every((field) => isPayment(field) || before[field] === after[field]) && paid(before) === paid(after);
}
