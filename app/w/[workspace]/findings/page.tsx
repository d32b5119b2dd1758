import { CircleCheck, X } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import type { z } from "zod";
import { currentCaller } from "@/app/session";
import { type FindingLine, FindingsTable } from "@/components/findings/findings-table";
import { filterName } from "@/components/lists/labels";
import { ListFrame, ListPager } from "@/components/lists/list-page";
import { RangePicker } from "@/components/lists/range-picker";
import { SummaryCard } from "@/components/lists/summary";
import { ButtonLink } from "@/components/ui/button";
import { Chip } from "@/components/ui/chip";
import { EmptyState } from "@/components/ui/empty-state";
import { Tabs } from "@/components/ui/tabs";
import { FINDING_STATUSES, FINDING_TITLES } from "@/lib/domain/finding-text";
import { formatMoney } from "@/lib/domain/money";
import { capitalize, clipped, listed, plural } from "@/lib/domain/words";
import { withQuery } from "@/lib/links";
import { staffNames } from "@/lib/server/features/access/roster";
import { findingFilterSchema } from "@/lib/server/features/findings/filter";
import {
  countFindings,
  FINDING_SORTS,
  type FindingView,
  listFindings,
  moneyAtRisk,
} from "@/lib/server/features/findings/list";
import { can } from "@/lib/server/platform/caller";
import { type Params, readList } from "@/lib/server/platform/filters";
import { FINDING_KINDS } from "@/sdk/src/contract";

export const metadata: Metadata = { title: "Findings" };

type Query = z.output<typeof findingFilterSchema>;

const OWNERS = { me: "Mine", none: "No owner" };
const SWITCHES = [
  ["finance", "With finance"],
  ["at_risk", "Money at risk"],
] as const;

/** The list with the value taken out, or else added. */
function toggled<Value>(values: Value[] = [], value: Value): Value[] {
  return values.includes(value) ? values.filter((one) => one !== value) : [...values, value];
}

/** Filters that arrive by link, and have no control of their own. */
const BY_LINK = [
  "currency",
  "tool",
  "action_id",
  "trace_id",
  "conversation_id",
  "tenant_id",
  "for_customer",
  "about",
] as const;

const EMPTY = {
  open: {
    title: "Nothing is open",
    description: "Findings are raised as events arrive, such as when a refund goes out twice.",
  },
  resolved: { title: "Nothing has been resolved yet", description: "Findings that a person closed are kept here." },
  cleared: {
    title: "Nothing has cleared yet",
    description: "A finding clears by itself when a later fact explains it.",
  },
};

const toLine = (finding: FindingView, names: Map<string, string>): FindingLine => ({
  id: finding.id,
  title: finding.title,
  label: clipped(finding.about, 140),
  release: finding.action.release,
  customer: finding.action.customer,
  conversationId: finding.action.conversationId,
  at: finding.action.at,
  amount: finding.amount,
  status: finding.status,
  outcome: finding.resolution?.outcome,
  owner: names.get(finding.ownerId ?? "") ?? (finding.withFinance ? "With finance" : undefined),
});

export default async function FindingsPage({ searchParams }: { searchParams: Promise<Params> }): Promise<ReactNode> {
  const caller = await currentCaller("log:read");
  const view = readList(findingFilterSchema, await searchParams, FINDING_SORTS);
  const { filter: asked, sort, columns } = view;
  const { status = ["open"], kind, ...rest } = asked;
  const filter = { ...asked, status };
  const [page, counts, atRisk] = await Promise.all([
    listFindings(caller, filter, view),
    countFindings(caller, rest),
    status.includes("open") ? moneyAtRisk(caller, filter) : [],
  ]);
  const ownerIds = page.items.map(({ ownerId }) => ownerId);
  const names = await staffNames(caller.workspace, ownerIds);

  const hrefOf = (change: Query): string => withQuery("/findings", { ...filter, sort, columns, ...change });
  const count = (wanted: Query): number =>
    counts
      .filter((one) => wanted.status?.includes(one.status) && (wanted.kind?.includes(one.kind) ?? true))
      .reduce((sum, one) => sum + one.count, 0);
  const narrowed = kind !== undefined || Object.keys(rest).length > 0;

  return (
    <ListFrame
      list="findings"
      caller={caller}
      view={{ ...view, filter }}
      description="Where a customer may have been harmed, or a control did not hold."
    >
      <Tabs
        label="Status"
        tabs={FINDING_STATUSES.map((one) => ({
          href: hrefOf({ status: [one] }),
          label: capitalize(one),
          count: count({ status: [one], kind }),
          current: status.includes(one),
        }))}
      />
      <nav aria-label="Kind" className="mb-2 flex gap-1 *:shrink-0 max-md:overflow-x-auto md:flex-wrap">
        {FINDING_KINDS.filter((one) => kind?.includes(one) || count({ status, kind: [one] }) > 0).map((one) => (
          <Chip
            key={one}
            href={hrefOf({ kind: toggled(kind, one) })}
            on={kind?.includes(one) ?? false}
            count={count({ status, kind: [one] })}
          >
            {FINDING_TITLES[one]}
          </Chip>
        ))}
      </nav>
      <nav aria-label="Filters" className="mb-3 flex flex-wrap gap-1">
        <RangePicker />
        {Object.entries(OWNERS).map(([owner, label]) => (
          <Chip
            key={owner}
            href={hrefOf({ owner: toggled(filter.owner, owner) })}
            on={filter.owner?.includes(owner) ?? false}
          >
            {label}
          </Chip>
        ))}
        {SWITCHES.map(([name, label]) => (
          <Chip key={name} href={hrefOf({ [name]: filter[name] ? undefined : true })} on={filter[name] === true}>
            {label}
          </Chip>
        ))}
        {BY_LINK.filter((name) => filter[name]).map((name) => (
          <Chip key={name} href={hrefOf({ [name]: undefined })} on>
            {filterName(name)}: {[filter[name]].flat().join(", ")} <X aria-label="Remove this filter" />
          </Chip>
        ))}
      </nav>
      {page.items.length > 0 && <SummaryCard />}
      <FindingsTable
        lines={page.items.map((finding) => toLine(finding, names))}
        mayClose={can(caller, "findings:work")}
        caption={
          <p>
            {plural(count(filter), "finding")}
            {atRisk.length > 0 && (
              <span className="ml-4 text-ink">
                At risk: {listed(atRisk.map((sum) => `${formatMoney(sum)} in ${plural(sum.actions, "action")}`))}
              </span>
            )}
          </p>
        }
      >
        {narrowed ? (
          <EmptyState title="No finding matches these filters">
            <ButtonLink href={withQuery("/findings", { status })}>Clear the filters</ButtonLink>
          </EmptyState>
        ) : (
          <EmptyState icon={CircleCheck} {...EMPTY[status[0] ?? "open"]} />
        )}
      </FindingsTable>
      <ListPager path="/findings" view={{ ...view, filter }} next={page.next_cursor} />
    </ListFrame>
  );
}
