import { CircleQuestionMark, Hand, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import { formatMoney } from "@/lib/domain/money";
import { sumInWords } from "@/lib/domain/took-effect";
import { type KindSum, kindWords, type Sum, type Totals, UNSETTLED } from "@/lib/domain/totals";
import { capitalize, formatCount, plural } from "@/lib/domain/words";
import { type Query, withQuery } from "@/lib/links";

interface FigureProps {
  /** The first stands out. The others, in other currencies, are never added to it. */
  figures: string[];
  label: string;
  href?: string;
}

export function Figure({ figures: [first, ...others], label, href }: FigureProps): ReactNode {
  const body = (
    <>
      <span className="flex flex-wrap items-baseline gap-x-2">
        <span className="text-lg font-semibold tracking-tight sm:text-xl">{first}</span>{" "}
        {others.map((figure) => (
          <span key={figure} className="text-sm font-semibold">
            {figure}{" "}
          </span>
        ))}
      </span>
      <span className="block text-xs text-muted group-hover:text-accent group-hover:underline">{label}</span>
    </>
  );
  return (
    <li className="min-w-0 wrap-anywhere">
      {href ? (
        <Link href={href} scroll={false} prefetch={false} className="group block rounded-sm">
          {body}
        </Link>
      ) : (
        body
      )}
    </li>
  );
}

/** A row of `Figure`s under a caption. */
export function Figures({
  caption,
  aside,
  children,
}: {
  caption: string;
  aside?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="grid gap-x-6 gap-y-1 px-4 py-3 sm:grid-cols-[auto_1fr]">
      <p className="caption self-center">{caption}</p>
      <div className="flex flex-wrap gap-x-4 text-xs empty:hidden max-sm:order-last max-sm:mt-1 sm:justify-end">
        {aside}
      </div>
      <ul
        aria-label="Totals"
        className="col-span-full grid grid-cols-2 gap-x-4 gap-y-2 sm:flex sm:flex-wrap sm:gap-x-8"
      >
        {children}
      </ul>
    </div>
  );
}

const lacking = ({ sums, withoutAmount }: Sum): string =>
  sums.length > 0 && withoutAmount > 0 ? ` (${formatCount(withoutAmount)} with no amount)` : "";

function OpenSum({
  sum,
  words,
  icon: Icon,
  href,
}: {
  sum: Sum;
  words: string;
  icon: LucideIcon;
  href: string;
}): ReactNode {
  if (sum.count === 0) return null;
  return (
    <Link
      href={href}
      scroll={false}
      prefetch={false}
      className="-my-1 flex min-h-6 items-center gap-1 text-waiting hover:underline max-sm:my-0"
    >
      <Icon aria-hidden className="size-3 shrink-0" />
      {formatCount(sum.count)} {words}
      {sum.sums.length > 0 && `: ${sumInWords(sum.sums)}${lacking(sum)}`}
    </Link>
  );
}

interface TotalsStripProps {
  totals: Totals;
  /** The list that a figure narrows. */
  path: string;
  query: Query;
}

/** What took effect, by kind. What is not settled yet stands apart. */
export function TotalsStrip({
  totals: { tookEffect, unsettled, waiting, caveat },
  path,
  query,
}: TotalsStripProps): ReactNode {
  const narrowed = (by: Query): string => withQuery(path, { ...query, ...by });
  const withMoney = tookEffect.filter(({ sums }) => sums.length > 0);
  const without = tookEffect.filter(({ sums }) => sums.length === 0);
  const kindsIn = (some: KindSum[]): string[] => some.flatMap(({ kind }) => kind ?? []);
  const [only] = without.length === 1 ? without : [];
  const open = (
    <>
      <OpenSum sum={unsettled} words="not settled" icon={CircleQuestionMark} href={narrowed({ state: UNSETTLED })} />
      <OpenSum sum={waiting} words="awaiting approval" icon={Hand} href={narrowed({ state: "awaiting_approval" })} />
    </>
  );
  return (
    <div>
      <Figures caption="Took effect" aside={open}>
        {withMoney.map((one) => (
          <Figure
            key={kindWords(one)}
            figures={one.sums.map(formatMoney)}
            label={`${capitalize(kindWords(one))} · ${plural(one.count, "action").replace(" ", "\u00a0")}${lacking(one)}`}
            href={one.kind === null ? undefined : narrowed({ kind: one.kind })}
          />
        ))}
        {without.length > 0 && (
          <Figure
            figures={[formatCount(without.reduce((sum, { count }) => sum + count, 0))]}
            label={only ? capitalize(kindWords(only)) : withMoney.length > 0 ? "Other changes" : "Changes"}
            href={narrowed({ kind: kindsIn(without) })}
          />
        )}
        {tookEffect.length === 0 && <Figure figures={["No change"]} label="is on record" />}
      </Figures>
      {caveat && <p className="px-4 pb-3 text-xs text-waiting">These totals may fall short. {caveat}</p>}
    </div>
  );
}
