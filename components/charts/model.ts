import { formatMoney, isUnit, toMajor } from "@/lib/domain/money";
import { formatCount } from "@/lib/domain/words";

/** `faint` is for what changes nothing, `quiet` for what is routine, `waiting` for what needs a person, and `danger` for what went wrong. */
export type Colour = "faint" | "quiet" | "pale" | "accent" | "ink" | "waiting" | "danger";

export const fillOf = (colour: Colour): string => `var(--chart-${colour})`;

const NEUTRAL: Colour[] = ["accent", "pale", "ink", "quiet"];

/** How many series with no meaning of their own can be told apart. */
export const MOST_SERIES = NEUTRAL.length;

export const colourAt = (place: number): Colour => NEUTRAL[place] ?? "quiet";

export interface Mark {
  value: number;
  /** The rows that it counts. */
  href?: string;
}

export interface Series {
  label: string;
  colour: Colour;
  /** With it, the key above the chart gives the series' total, as a link to those rows. */
  href?: string;
}

export interface Column {
  /** On the axis. */
  label: string;
  /** In full, if the axis shortens it. */
  title?: string;
  /** The rows of the whole column. */
  href?: string;
  /** In the order of the series, from the bottom up. */
  values: Mark[];
}

/** Something that happened at the start of a column, such as a release. */
export interface Marker {
  column: number;
  label: string;
  /** As it is read out, and shown with its column, if the label alone does not say what happened. */
  title?: string;
  href?: string;
  alarming?: boolean;
}

export interface Plot {
  series: Series[];
  columns: Column[];
  markers?: Marker[];
  /** Set when the values are minor units of it. Otherwise they are counts. */
  currency?: string;
  /** Called with the first and last column that the reader dragged across. */
  onRange?: (first: number, last: number) => void;
}

export const totalOf = ({ values }: Column): number => values.reduce((sum, { value }) => sum + value, 0);

export const inFull = (value: number, currency?: string): string =>
  currency ? formatMoney({ minor: Math.round(value), currency }) : formatCount(value);

export function inShort(value: number, currency?: string): string {
  const isMoney = currency !== undefined && !isUnit(currency);
  const style = isMoney ? ({ style: "currency", currency } as const) : {};
  const major = isMoney ? Number(toMajor({ minor: Math.round(value), currency })) : value;
  return major.toLocaleString("en-US", { ...style, notation: "compact", maximumSignificantDigits: 3 });
}

const MOST_STEPS = 4;

/** Round whole numbers from 0 to the first that holds `tallest`. */
export function ticksFor(tallest: number): number[] {
  const least = Math.max(1, tallest / MOST_STEPS);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((times) => times * power >= least) ?? 10);
  return Array.from({ length: Math.max(1, Math.ceil(tallest / step)) + 1 }, (_, place) => place * step);
}
