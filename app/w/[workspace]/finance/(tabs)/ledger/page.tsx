import { BookOpen } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { EntryTable } from "@/components/finance/entry-table";
import { financeLinks } from "@/components/finance/links";
import { MonthPicker } from "@/components/finance/month-picker";
import { EmptyState } from "@/components/ui/empty-state";
import { ExportLink } from "@/components/ui/export-link";
import { Fact, Facts } from "@/components/ui/facts";
import { IgnoredFilters } from "@/components/ui/ignored-filters";
import { Link } from "@/components/ui/link";
import { Pager } from "@/components/ui/pager";
import { Section } from "@/components/ui/section";
import { ENTRY_TYPES } from "@/lib/domain/ledger/entries";
import { currenciesOf, ENTRY_LABELS, type Figure, kindLabel, sumOf } from "@/lib/domain/ledger/figures";
import { monthName } from "@/lib/domain/ledger/months";
import { formatMoney } from "@/lib/domain/money";
import { withQuery } from "@/lib/links";
import { entryFilterSchema, figuresOf, listEntries } from "@/lib/server/features/finance/ledger";
import { postLedger } from "@/lib/server/features/finance/posting";
import { askedMonth } from "@/lib/server/features/finance/report";
import { type Params, readList } from "@/lib/server/platform/filters";

export const metadata: Metadata = { title: "Ledger" };

function Sums({ figures }: { figures: Figure[] }): ReactNode {
  return (
    <Facts className="mb-4">
      {ENTRY_TYPES.map((type) => (
        <Fact key={type} label={ENTRY_LABELS[type]}>
          {currenciesOf(figures.filter((one) => one.type === type))
            .map((currency) => formatMoney({ minor: sumOf(figures, { [type]: 1 }, { currency }), currency }))
            .join(" · ")}
        </Fact>
      ))}
    </Facts>
  );
}

export default async function LedgerPage({ searchParams }: { searchParams: Promise<Params> }): Promise<ReactNode> {
  const caller = await currentCaller("finance:read");
  const params = await searchParams;
  const asked = await askedMonth(caller, params);
  const picker = <MonthPicker path="/finance/ledger" asked={asked} />;
  if (!asked.period) return picker;

  const { month, zone, span } = asked.period;
  const { filter, cursor, problems } = readList(entryFilterSchema, params);
  await postLedger(caller);
  const [page, figures] = await Promise.all([
    listEntries(caller, span, filter, { cursor }),
    figuresOf(caller, span, filter),
  ]);
  const query = { month, zone: zone.name, ...filter };
  const narrowedBy = [
    filter.type?.map((type) => ENTRY_LABELS[type]).join(", "),
    filter.kind && kindLabel(filter.kind),
    filter.account && `Account ${filter.account}`,
    filter.currency,
    filter.adjusts !== undefined && (filter.adjusts ? "Adjustments" : "Without adjustments"),
  ].filter(Boolean);
  const description =
    narrowedBy.length === 0 ? (
      "Each entry moves its amount from one account to another, and follows from the log."
    ) : (
      <>
        {narrowedBy.join(" · ")}.{" "}
        <Link href={financeLinks.ledger({ month, zone: zone.name })} className="link">
          Show all entries
        </Link>
      </>
    );
  return (
    <>
      {picker}
      <IgnoredFilters problems={problems} />
      <Section
        title={`Entries ${filter.to_date ? "up to the end of" : "of"} ${monthName(month)}, ${zone.name}`}
        description={description}
        aside={<ExportLink href={withQuery("/finance/ledger/export", query)} />}
      >
        {page.items.length > 0 ? (
          <>
            <Sums figures={figures} />
            <EntryTable entries={page.items} zone={zone} />
          </>
        ) : (
          <EmptyState icon={BookOpen} title="No entries" />
        )}
        <Pager
          cursor={cursor}
          nextCursor={page.next_cursor}
          labels={["First page", "Next page"]}
          hrefOf={(next) => financeLinks.ledger({ ...query, cursor: next })}
        />
      </Section>
    </>
  );
}
