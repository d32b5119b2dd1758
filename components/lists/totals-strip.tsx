import type { ReactNode } from "react";
import { cx } from "@/components/ui/cx";
import { Link } from "@/components/ui/link";
import { formatMoney } from "@/lib/domain/money";
import { sumInWords } from "@/lib/domain/took-effect";
import { type KindSum, kindWords, type Sum, type Totals, UNSETTLED } from "@/lib/domain/totals";
import { capitalize, formatCount, plural } from "@/lib/domain/words";
import { type Query, withQuery } from "@/lib/links";

interface TileProps {
  name: string;
  figure: string;
  /** Lines under the figure. */
  notes: string[];
  href?: string;
  className?: string;
}

function Tile({ name, figure, notes, href, className }: TileProps): ReactNode {
  const look = "block h-full px-4 py-3";
  const body = (
    <>
      <span className={cx("block text-xs wrap-anywhere", className ?? "text-muted")}>{name}</span>
      <span className="block text-xl font-semibold tracking-tight wrap-anywhere">{figure}</span>
      <span className="block text-xs text-muted wrap-anywhere">{notes.join(" · ")}</span>
    </>
  );
  return (
    <li className="-mt-px -ml-px min-w-0 grow basis-36 border-t border-l">
      {href ? (
        <Link href={href} scroll={false} prefetch={false} className={cx(look, "-outline-offset-2 hover:bg-sunken/60")}>
          {body}
        </Link>
      ) : (
        <div className={look}>{body}</div>
      )}
    </li>
  );
}

/** The largest sum stands for the tile. Other currencies follow it, and are never added to it. */
function figuresOf(
  { count, sums: [first, ...others], withoutAmount }: Sum,
  verb: string,
): Pick<TileProps, "figure" | "notes"> {
  if (!first) return { figure: formatCount(count), notes: [verb] };
  const notes = [
    others.length > 0 && `and ${sumInWords(others)}`,
    `${formatCount(count)} ${verb}`,
    withoutAmount > 0 && `${formatCount(withoutAmount)} with no amount`,
  ];
  return { figure: formatMoney(first), notes: notes.filter((note) => note !== false) };
}

const MOST_KINDS_NAMED = 2;

function otherChanges(kinds: KindSum[]): TileProps {
  const more = kinds.length - MOST_KINDS_NAMED;
  const names = kinds.slice(0, MOST_KINDS_NAMED).map(kindWords).join(", ");
  return {
    name: "Changes with no amount",
    figure: formatCount(kinds.reduce((sum, { count }) => sum + count, 0)),
    notes: [more > 0 ? `${names} and ${formatCount(more)} more` : names],
  };
}

interface TotalsStripProps {
  totals: Totals;
  /** The list that a tile narrows. */
  path: string;
  query: Query;
}

/** What took effect, by kind, and then what is not settled yet. */
export function TotalsStrip({ totals, path, query }: TotalsStripProps): ReactNode {
  const { tookEffect, unsettled, waiting, actions, reads, caveat } = totals;
  const narrowed = (by: Query): string => withQuery(path, { ...query, ...by });
  const withMoney = tookEffect.filter(({ sums }) => sums.length > 0);
  const without = tookEffect.filter(({ sums }) => sums.length === 0);
  const kindTile = (one: KindSum): TileProps => ({
    name: capitalize(kindWords(one)),
    ...figuresOf(one, "took effect"),
    href: one.kind === null ? undefined : narrowed({ kind: one.kind }),
  });
  const openTile = (name: string, sum: Sum, verb: string, state: readonly string[]): TileProps[] =>
    sum.count === 0 ? [] : [{ name, ...figuresOf(sum, verb), href: narrowed({ state }), className: "text-waiting" }];
  const tiles = [
    ...withMoney.map(kindTile),
    ...(without.length > 1 ? [otherChanges(without)] : without.map(kindTile)),
    ...(tookEffect.length > 0
      ? []
      : [
          {
            name: "Took effect",
            figure: "No change",
            notes: [reads === actions && reads > 0 ? `${plural(reads, "read")} only` : "is on record"],
          },
        ]),
    ...openTile("Not settled", unsettled, "may have run", UNSETTLED),
    ...openTile("Awaiting approval", waiting, "asked for", ["awaiting_approval"]),
  ];
  return (
    <div className="overflow-hidden">
      <ul aria-label="Totals" className="flex flex-wrap">
        {tiles.map((tile) => (
          <Tile key={tile.name} {...tile} />
        ))}
      </ul>
      {caveat && <p className="border-t px-4 py-2 text-xs text-waiting">These totals may fall short. {caveat}</p>}
    </div>
  );
}
