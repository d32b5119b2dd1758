import type { ReactNode } from "react";
import { Chip } from "@/components/ui/chip";
import { EmptyState } from "@/components/ui/empty-state";
import { Link } from "@/components/ui/link";
import { Pager } from "@/components/ui/pager";
import { aliasOf } from "@/lib/domain/envelope";
import { CUSTOMER_STANDINGS } from "@/lib/domain/incidents/model";
import type { Reach } from "@/lib/domain/incidents/reach";
import { CUSTOMER_STANDING_LABELS } from "@/lib/domain/incidents/words";
import { clipped, formatCount } from "@/lib/domain/words";
import { links, type Query } from "@/lib/links";
import type { Customer, CustomerFilter } from "@/lib/server/features/incidents/customers";
import type { Page } from "@/sdk/src/contract";
import { Amounts, StandingBadge } from "./labels";
import { MarkAllButton, MarkTable } from "./mark-table";

function Cells({ incidentId, customer }: { incidentId: string; customer: Customer }): ReactNode {
  const { key, id, erased, tenantId, latest, actions, amounts, standing, toldEarlier } = customer;
  return (
    <>
      <td>
        <Link
          href={links.customer(aliasOf(key))}
          prefetch={false}
          className="mr-1 wrap-anywhere hover:text-accent hover:underline"
        >
          {erased ? "An erased customer" : clipped(id, 60)}
        </Link>{" "}
        {tenantId && <span className="text-xs text-muted">{clipped(tenantId, 40)}</span>}
        <p className="text-xs text-muted wrap-anywhere">{clipped(latest.label, 120)}</p>
      </td>
      <td className="numeric max-sm:hidden">
        <Link
          href={links.actions({ incident_id: incidentId, customer_id: aliasOf(key) })}
          prefetch={false}
          aria-label={`${actions} of the incident's changes`}
          className="link inline-block min-w-6"
        >
          {formatCount(actions)}
        </Link>
      </td>
      <td className="numeric">
        <Amounts amounts={amounts} />
      </td>
      <td className="w-0">
        <StandingBadge standing={standing}>{CUSTOMER_STANDING_LABELS[standing]}</StandingBadge>
        {toldEarlier && <p className="text-xs whitespace-nowrap text-muted">reached again</p>}
      </td>
    </>
  );
}

interface CustomersTabProps {
  id: string;
  version: number;
  mayMark: boolean;
  reach: Reach;
  page: Page<Customer>;
  filter: CustomerFilter;
  skip?: string;
}

export function CustomersTab({ reach, page, filter, skip, ...work }: CustomersTabProps): ReactNode {
  const { id, version, mayMark } = work;
  if (reach.customers === 0) {
    return (
      <EmptyState
        title="It names no customer"
        description="A change has a customer if its call gives a customer_id, or its tool's entry says where to find one."
      />
    );
  }
  const href = (change: Query): string => links.incident(id, { tab: "customers", ...filter, ...change });
  const open = (filter.standing ?? "open") === "open" ? reach.customersByStanding.open : 0;
  return (
    <>
      <div className="mb-3 flex min-h-8 flex-wrap items-center gap-1.5">
        <nav aria-label="Standing" className="mr-auto flex flex-wrap gap-1.5">
          {[undefined, ...CUSTOMER_STANDINGS].map((standing) => (
            <Chip
              key={`${standing}`}
              href={href({ standing })}
              on={standing === filter.standing}
              count={standing ? reach.customersByStanding[standing] : reach.customers}
            >
              {standing ? CUSTOMER_STANDING_LABELS[standing] : "All"}
            </Chip>
          ))}
        </nav>
        {mayMark && open > 0 && <MarkAllButton id={id} version={version} of="customer" count={open} />}
      </div>
      {page.items.length === 0 ? (
        <EmptyState title={filter.standing === "open" ? "Nobody is left to tell" : "No customer matches"} />
      ) : (
        <MarkTable
          {...work}
          of="customer"
          label="Its customers"
          headings={
            <>
              <th>Customer</th>
              <th className="numeric max-sm:hidden">Changes</th>
              <th className="numeric">Money</th>
              <th>Standing</th>
            </>
          }
          rows={page.items.map((customer) => ({
            id: aliasOf(customer.key),
            label: clipped(customer.id, 60),
            hasMark: customer.standing === "told",
            cells: <Cells incidentId={id} customer={customer} />,
          }))}
        />
      )}
      <Pager
        cursor={skip}
        nextCursor={page.next_cursor}
        labels={["First", "Next"]}
        hrefOf={(next) => `${href({ skip: next })}#work`}
      />
    </>
  );
}
