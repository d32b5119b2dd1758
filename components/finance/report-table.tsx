import { Fragment, type ReactNode } from "react";
import { Link } from "@/components/ui/link";
import { Money } from "@/components/ui/money";
import { Table } from "@/components/ui/table";
import { ENTRY_TYPES, type EntryType } from "@/lib/domain/ledger/entries";
import {
  currenciesOf,
  ENTRY_LABELS,
  kindLabel,
  NET_PAID,
  OUTSTANDING,
  type Selection,
  sumOf,
  typesIn,
  valuesOf,
  type Weights,
} from "@/lib/domain/ledger/figures";
import { addMonths } from "@/lib/domain/ledger/months";
import { isUnit } from "@/lib/domain/money";
import { plural } from "@/lib/domain/words";
import { type Books, broughtForwardIn, carriedForwardIn } from "@/lib/server/features/finance/report";
import type { Stopped } from "@/lib/server/features/finance/stopped";
import { CurrencyHeadings } from "./currency-headings";
import { financeLinks, type LedgerQuery } from "./links";

interface Row {
  label: string;
  look?: "part" | "total";
  minorIn(currency: string): number;
  /** The entries behind it. */
  entries: Partial<LedgerQuery>;
}

const LOOKS = { part: "pl-7 text-muted", total: "font-semibold" };

function groupsOf(books: Books): [heading: string, rows: Row[]][] {
  const { figures, month } = books;
  const row = (label: string, weights: Weights, selection: Omit<Selection, "type">, look?: Row["look"]): Row => ({
    label,
    look,
    minorIn: (currency) => sumOf(figures, weights, { ...selection, currency }),
    entries: { ...selection, type: typesIn(weights) },
  });
  const has = (type: EntryType, adjusts: boolean, kind?: string): boolean =>
    figures.some((one) => one.type === type && one.adjusts === adjusts && (kind ?? one.kind) === one.kind);
  const ofType = (type: EntryType, adjusts = false): Row => row(ENTRY_LABELS[type], { [type]: 1 }, { adjusts });

  const own = { adjusts: false };
  const payments = figures.filter(({ type, adjusts }) => type in NET_PAID && !adjusts);
  const [kinds, accounts] = [valuesOf(payments, "kind"), valuesOf(payments, "account")];
  const byKind = kinds.flatMap((kind) => [
    row(kindLabel(kind), NET_PAID, { ...own, kind }),
    ...(has("returned", false, kind)
      ? [
          row("Paid", { paid: 1 }, { ...own, kind }, "part"),
          row(ENTRY_LABELS.returned, { returned: -1 }, { ...own, kind }, "part"),
        ]
      : []),
  ]);
  const outstanding = { type: typesIn(OUTSTANDING), to_date: true };
  const isAdjusted = typesIn(OUTSTANDING).some((type) => has(type, true));
  return [
    ["Paid out", [...byKind, row("Net paid out", NET_PAID, own, "total")]],
    [
      "By provider account",
      accounts.length > 1 ? accounts.map((account) => row(account, NET_PAID, { ...own, account })) : [],
    ],
    [
      "Duplicates",
      [
        {
          label: "Brought forward",
          minorIn: (currency) => broughtForwardIn(books, currency),
          entries: { ...outstanding, month: addMonths(month, -1) },
        },
        ...typesIn(OUTSTANDING).map((type) => row(ENTRY_LABELS[type], { [type]: OUTSTANDING[type] }, own)),
        ...(isAdjusted ? [row("Adjusted", OUTSTANDING, { adjusts: true })] : []),
        {
          label: "Still open",
          look: "total",
          minorIn: (currency) => carriedForwardIn(books, currency),
          entries: outstanding,
        },
      ],
    ],
    ["Other", has("recovered_otherwise", false) ? [ofType("recovered_otherwise")] : []],
    ["Adjustments to closed months", ENTRY_TYPES.filter((type) => has(type, true)).map((type) => ofType(type, true))],
  ];
}

function FigureTable({ books, currencies, label }: { books: Books; currencies: string[]; label: string }): ReactNode {
  const { month, zone } = books;
  const groups = groupsOf(books)
    .map(
      ([heading, rows]) =>
        [
          heading,
          rows.filter(({ look, minorIn }) => look === "total" || heading === "Duplicates" || currencies.some(minorIn)),
        ] as const,
    )
    .filter(([, rows]) => rows.some(({ minorIn }) => currencies.some(minorIn)));
  return (
    <Table label={label}>
      <thead>
        <tr>
          <th>{label}</th>
          <CurrencyHeadings currencies={currencies} />
        </tr>
      </thead>
      <tbody>
        {groups.map(([heading, rows]) => (
          <Fragment key={heading}>
            <tr className="bg-sunken">
              <th colSpan={currencies.length + 1} className="h-7 text-xs font-semibold text-muted">
                {heading}
              </th>
            </tr>
            {rows.map(({ label, look, minorIn, entries }, place) => (
              <tr key={place}>
                <th scope="row" className={look && LOOKS[look]}>
                  {label}
                </th>
                {currencies.map((currency) => (
                  <td key={currency} className={look === "total" ? "numeric font-semibold" : "numeric"}>
                    <Link
                      href={financeLinks.ledger({ month, zone: zone.name, ...entries, currency })}
                      prefetch={false}
                      className={
                        minorIn(currency) === 0
                          ? "text-muted hover:underline"
                          : "link print:text-ink print:no-underline"
                      }
                    >
                      <Money amount={{ minor: minorIn(currency), currency }} />
                    </Link>
                  </td>
                ))}
              </tr>
            ))}
          </Fragment>
        ))}
      </tbody>
    </Table>
  );
}

/** A month's figures, each of which opens to its entries. Units get a table of their own. */
export function ReportTable({ books }: { books: Books }): ReactNode {
  const all = currenciesOf([...books.figures, ...books.broughtForward]);
  const [money, units] = [all.filter((one) => !isUnit(one)), all.filter(isUnit)];
  return (
    <div className="flex flex-col gap-4">
      {money.length > 0 && <FigureTable books={books} currencies={money} label="Money" />}
      {units.length > 0 && <FigureTable books={books} currencies={units} label="Units" />}
    </div>
  );
}

const STOP_LABELS: Record<Stopped["measure"], [label: string, meaning: string]> = {
  repeats_prevented: ["Repeats the gate prevented", "A second try at what was paid, or a twin that never ran"],
  denied: ["Denied at the gate", "By a rule or an approver"],
};

export function StoppedTable({ stopped }: { stopped: Stopped[] }): ReactNode {
  const currencies = currenciesOf(stopped);
  return (
    <Table label="Stopped at the gate">
      <thead>
        <tr>
          <th>Measure</th>
          <CurrencyHeadings currencies={currencies} />
        </tr>
      </thead>
      <tbody>
        {Object.entries(STOP_LABELS).map(([measure, [label, meaning]]) => (
          <tr key={measure}>
            <th scope="row">
              {label}
              <span className="block text-xs text-muted max-sm:hidden">{meaning}</span>
            </th>
            {currencies.map((currency) => {
              const sum = stopped.find((one) => one.measure === measure && one.currency === currency);
              return (
                <td key={currency} className="numeric">
                  <Money amount={sum} />
                  {sum && <span className="block text-xs text-muted">{plural(sum.count, "action")}</span>}
                </td>
              );
            })}
          </tr>
        ))}
      </tbody>
    </Table>
  );
}
