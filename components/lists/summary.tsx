"use client";

import { createContext, type ReactNode, use, useEffect, useState } from "react";
import { cx } from "@/components/ui/cx";
import { useListView } from "@/components/ui/list-view";
import { Notice } from "@/components/ui/notice";
import { Skeleton } from "@/components/ui/skeleton";
import { useZone } from "@/components/ui/time";
import { useJson } from "@/components/ui/use-json";
import type { Facets } from "@/lib/domain/facets";
import type { ListSummary } from "@/lib/domain/slots";
import { plural } from "@/lib/domain/words";
import { type ListName, type Query, withQuery } from "@/lib/links";
import { RangeChart } from "./range-chart";
import { TotalsStrip } from "./totals-strip";

/** While a live list grows, its summary rests this long after each answer. */
const REST_MS = 1000;

interface Summing {
  list: ListName;
  summary?: ListSummary;
  error?: string;
  /** It is still that of the filter before. */
  isStale: boolean;
}

const Context = createContext<Summing>({ list: "actions", isStale: false });

interface SummingProps {
  list: ListName;
  filter: Query;
  /** How many events the log held when the page was made. */
  logSize: number;
  children: ReactNode;
}

/** Fetches the list's chart and totals once its rows are on screen, and again when they may have changed. */
export function Summing({ list, filter, logSize, children }: SummingProps): ReactNode {
  const wanted = withQuery(`/lists/${list}/summary`, { ...filter, zone: useZone() });
  const [askedAt, askAt] = useState(logSize);
  const { data, error } = useJson<ListSummary>(`${wanted}&size=${askedAt}`);
  const [last, setLast] = useState<{ of: string; summary: ListSummary }>();
  if (data && data !== last?.summary) setLast({ of: wanted, summary: data });

  const isAnswered = data !== undefined || error !== undefined;
  useEffect(() => {
    if (!isAnswered) return;
    const timer = setTimeout(() => askAt(logSize), REST_MS);
    return () => clearTimeout(timer);
  }, [isAnswered, logSize]);

  return <Context value={{ list, summary: last?.summary, error, isStale: last?.of !== wanted }}>{children}</Context>;
}

/** The facets may have counted only the newest rows. The summary then brings the whole count. */
export function RowCount({ noun, facets, onPage }: { noun: string; facets: Facets; onPage: number }): ReactNode {
  const { summary, isStale } = use(Context);
  const rhythm = isStale ? undefined : summary?.rhythm;
  const isExact = !facets.countedOnly || rhythm?.isCut === false;
  const count = facets.countedOnly ? Math.max(facets.total, onPage, rhythm?.count ?? 0) : facets.total;
  return <p role="status">{isExact ? plural(count, noun) : `At least ${plural(count, noun)}`}</p>;
}

function ListTotals(): ReactNode {
  const { list, summary } = use(Context);
  const { filter, sort, columns } = useListView();
  if (summary?.totals)
    return <TotalsStrip totals={summary.totals} path={`/${list}`} query={{ ...filter, sort, columns }} />;
  return (
    <div className="h-22 px-4 py-3">
      <Skeleton className="h-full w-2/3" />
    </div>
  );
}

/** `children` are the totals of a list that has its own. */
export function SummaryCard({ children = <ListTotals /> }: { children?: ReactNode }): ReactNode {
  const { list, summary, error, isStale } = use(Context);
  const { loading } = useListView();
  if (error) return <Notice className="mb-4">The chart and totals did not load. {error}</Notice>;
  return (
    <section
      aria-label="Summary"
      aria-busy={loading || isStale}
      className={cx("card mb-4 divide-y transition-opacity", summary && "aria-busy:opacity-60 aria-busy:delay-150")}
    >
      {children}
      <div className="px-4 pt-2 pb-2.5">
        {summary?.rhythm ? (
          <RangeChart list={list} rhythm={summary.rhythm} untimed={summary.untimed} />
        ) : (
          <Skeleton className="h-42" />
        )}
      </div>
    </section>
  );
}
