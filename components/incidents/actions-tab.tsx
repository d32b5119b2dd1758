import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { NamedLink } from "@/components/lists/cells";
import { Chip } from "@/components/ui/chip";
import { EmptyState } from "@/components/ui/empty-state";
import { ExportLink } from "@/components/ui/export-link";
import { Link } from "@/components/ui/link";
import { Money } from "@/components/ui/money";
import { Pager } from "@/components/ui/pager";
import { StateBadge } from "@/components/ui/state-badge";
import { Time } from "@/components/ui/time";
import { FINDING_TITLES } from "@/lib/domain/finding-text";
import { ACTION_STANDINGS } from "@/lib/domain/incidents/model";
import type { Reach } from "@/lib/domain/incidents/reach";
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

function openAmong({ byKind }: Reach, { kind, with_finding }: MemberFilter): number {
  const counts = byKind.flatMap(({ open, openWithFinding, ...group }) => {
    if (kind && !kind.includes(group.kind ?? "")) return [];
    return with_finding === undefined ? open : with_finding ? openWithFinding : open - openWithFinding;
  });
  return counts.reduce((sum, count) => sum + count, 0);
}

interface ActionsTabProps {
  id: string;
  version: number;
  mayMark: boolean;
  reach: Reach;
  page: Page<Member>;
  filter: MemberFilter;
  cursor?: string;
}

const MOST_KINDS = 8;

export function ActionsTab({ reach, page, filter, cursor, ...work }: ActionsTabProps): ReactNode {
  const { id, version, mayMark } = work;
  if (reach.actions === 0) {
    return (
      <EmptyState
        title="It holds no change"
        description="Nothing that it names has taken effect. Edit its filter, or add a trace."
      />
    );
  }
  const href = (change: Query): string => links.incident(id, { ...filter, ...change });
  const kinds = reach.byKind.length > 1 ? reach.byKind.slice(0, MOST_KINDS) : [];
  const open = (filter.standing ?? "open") === "open" ? openAmong(reach, filter) : 0;
  return (
    <>
      <div className="mb-2 flex flex-wrap items-center gap-1.5">
        <nav aria-label="Standing" className="mr-auto flex flex-wrap gap-1.5">
          {[undefined, ...ACTION_STANDINGS].map((standing) => (
            <Chip
              key={`${standing}`}
              href={href({ standing })}
              on={standing === filter.standing}
              count={(standing ? reach.byStanding[standing] : reach).actions}
            >
              {standing ? ACTION_STANDING_LABELS[standing] : "All"}
            </Chip>
          ))}
        </nav>
        {mayMark && open > 0 && <MarkAllButton id={id} version={version} of="action" count={open} among={filter} />}
        <ExportLink href={`${links.incident(id)}/actions`} />
      </div>
      <nav aria-label="Kind and findings" className="mb-3 flex flex-wrap gap-1.5 empty:hidden">
        {kinds.map(({ kind, actions }) => {
          const on = filter.kind?.includes(kind ?? "") ?? false;
          return (
            kind && (
              <Chip key={kind} href={href({ kind: on ? undefined : kind })} on={on} count={actions}>
                {kindWords(kind)}
              </Chip>
            )
          );
        })}
        {reach.withFinding > 0 &&
          reach.withFinding < reach.actions &&
          [true, false].map((wanted) => (
            <Chip
              key={`${wanted}`}
              href={href({ with_finding: filter.with_finding === wanted ? undefined : wanted })}
              on={filter.with_finding === wanted}
              count={wanted ? reach.withFinding : reach.actions - reach.withFinding}
            >
              {wanted ? "With a finding" : "Without"}
            </Chip>
          ))}
      </nav>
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
      <Pager cursor={cursor} nextCursor={page.next_cursor} hrefOf={(next) => `${href({ cursor: next })}#work`} />
    </>
  );
}
