import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { NamedLink } from "@/components/lists/cells";
import { Chip } from "@/components/ui/chip";
import { EmptyState } from "@/components/ui/empty-state";
import { ExportLink } from "@/components/ui/export-link";
import { Link } from "@/components/ui/link";
import { Money } from "@/components/ui/money";
import { Once } from "@/components/ui/once";
import { Pager } from "@/components/ui/pager";
import { Skeleton } from "@/components/ui/skeleton";
import { StateBadge } from "@/components/ui/state-badge";
import { Time } from "@/components/ui/time";
import { FINDING_TITLES } from "@/lib/domain/finding-text";
import { ACTION_STANDINGS } from "@/lib/domain/incidents/model";
import { countAmong, type Reach } from "@/lib/domain/incidents/reach";
import { ACTION_STANDING_LABELS, kindWords } from "@/lib/domain/incidents/words";
import { clipped } from "@/lib/domain/words";
import { links, type Query } from "@/lib/links";
import type { Member, MemberFilter } from "@/lib/server/features/incidents/members";
import type { Page } from "@/sdk/src/contract";
import { StandingBadge } from "./labels";
import { MarkAllButton, MarkTable } from "./mark-table";

function Cells({ member }: { member: Member }): ReactNode {
  const { actionId, label, state, at, findings, customer, paid, amount, standing, undone } = member;
  return (
    <>
      <td className="sm:min-w-64">
        <Link
          href={links.action(actionId)}
          prefetch={false}
          className="mr-1 wrap-anywhere hover:text-accent hover:underline"
        >
          {clipped(label, 120)}
        </Link>{" "}
        {state !== "completed" && <StateBadge state={state} />}
        <p className="flex flex-wrap gap-x-2 text-xs text-muted">
          <Time at={at} />
          {findings.length > 0 && (
            <span className="text-danger">
              <TriangleAlert aria-hidden className="mr-1 inline size-3 align-[-1px]" />
              {findings.map((kind) => FINDING_TITLES[kind]).join(" · ")}
            </span>
          )}
        </p>
      </td>
      <td className="max-w-40 truncate text-muted max-md:hidden">
        <NamedLink one={customer} to="customer" />
      </td>
      <td className="numeric max-sm:hidden">
        <Money amount={paid ?? amount} />
      </td>
      <td className="w-0">
        <StandingBadge standing={standing}>{ACTION_STANDING_LABELS[standing]}</StandingBadge>
        {undone && <p className="text-xs whitespace-nowrap text-muted">by the record</p>}
      </td>
    </>
  );
}

interface ActionsTabProps {
  id: string;
  version: number;
  mayMark: boolean;
  reach: Promise<Reach>;
  page: Page<Member>;
  filter: MemberFilter;
  cursor?: string;
}

const MOST_KINDS = 8;

type ChoicesProps = Pick<ActionsTabProps, "id" | "version" | "mayMark" | "filter"> & { reach: Reach };

/** The ways to narrow the list, each with its count, and what can be done to all of it. */
function Choices({ id, version, mayMark, reach, filter }: ChoicesProps): ReactNode {
  const href = (change: Query): string => links.incident(id, { ...filter, ...change });
  const kinds = reach.byKind.length > 1 ? reach.byKind.flatMap(({ kind }) => kind ?? []).slice(0, MOST_KINDS) : [];
  const open = (filter.standing ?? "open") === "open" ? countAmong(reach, { ...filter, standing: "open" }) : 0;
  /** It counts what choosing it would leave. One that is on leads back to the list without it. */
  function chip(label: string, choice: MemberFilter, on: boolean): ReactNode {
    const without = Object.fromEntries(Object.keys(choice).map((name) => [name, undefined]));
    return (
      <Chip key={label} href={href(on ? without : choice)} on={on} count={countAmong(reach, { ...filter, ...choice })}>
        {label}
      </Chip>
    );
  }
  return (
    <>
      <div className="mb-2 flex flex-wrap items-center gap-1.5">
        <nav aria-label="Standing" className="mr-auto flex flex-wrap gap-1.5">
          {[undefined, ...ACTION_STANDINGS].map((standing) =>
            chip(standing ? ACTION_STANDING_LABELS[standing] : "All", { standing }, standing === filter.standing),
          )}
        </nav>
        {mayMark && open > 0 && <MarkAllButton id={id} version={version} of="action" count={open} among={filter} />}
        <ExportLink href={`${links.incident(id)}/actions`} />
      </div>
      <nav aria-label="Kind and findings" className="mb-3 flex flex-wrap gap-1.5 empty:hidden">
        {reach.withFinding > 0 && reach.withFinding < reach.actions && (
          <span className="mr-2 flex gap-1.5">
            {chip("With a finding", { with_finding: true }, filter.with_finding === true)}
            {chip("With none", { with_finding: false }, filter.with_finding === false)}
          </span>
        )}
        {kinds.map((kind) => chip(kindWords(kind), { kind: [kind] }, filter.kind?.includes(kind) ?? false))}
      </nav>
    </>
  );
}

export function ActionsTab({ reach, page, filter, cursor, ...work }: ActionsTabProps): ReactNode {
  const isWhole = cursor === undefined && Object.values(filter).every((choice) => choice === undefined);
  if (isWhole && page.items.length === 0) {
    return (
      <EmptyState
        title="It holds no change"
        description="Nothing that it names has taken effect. Edit its filter, or add a trace."
      />
    );
  }
  return (
    <>
      <Once of={reach} meanwhile={<Skeleton className="mb-3 h-17" />}>
        {(sums) => <Choices {...work} reach={sums} filter={filter} />}
      </Once>
      {page.items.length === 0 ? (
        <EmptyState title={filter.standing === "open" ? "Nothing here is left to review" : "No change matches"} />
      ) : (
        <MarkTable
          {...work}
          of="action"
          label="Its changes"
          headings={
            <>
              <th>Change</th>
              <th className="max-md:hidden">Customer</th>
              <th className="numeric max-sm:hidden">Amount</th>
              <th>Standing</th>
            </>
          }
          rows={page.items.map((member) => ({
            id: member.actionId,
            label: clipped(member.label, 120),
            fixed: member.undone,
            hasMark: member.standing !== "open",
            cells: <Cells member={member} />,
          }))}
        />
      )}
      <Pager
        cursor={cursor}
        nextCursor={page.next_cursor}
        hrefOf={(next) => `${links.incident(work.id, { ...filter, cursor: next })}#work`}
      />
    </>
  );
}
