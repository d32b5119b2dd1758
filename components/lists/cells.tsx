"use client";

import { type ReactNode, useMemo } from "react";
import { TicketLink, useHasTickets } from "@/components/helpdesk/ticket-link";
import type { Column } from "@/components/ui/data-table";
import { Link } from "@/components/ui/link";
import { Time } from "@/components/ui/time";
import type { Named } from "@/lib/domain/named";
import { links } from "@/lib/links";

// The columns that several lists have.

/** An empty cell. A phone leaves it out. */
export const BLANK = <span className="blank text-muted">–</span>;

export const AMOUNT_ORDERS: [string, string] = ["smallest first", "largest first"];

export function NamedLink({ one, to }: { one: Named | null; to: "customer" | "target" }): ReactNode {
  if (!one) return BLANK;
  return (
    <Link href={links[to](one.alias)} prefetch={false} title={one.name ?? undefined} className="quiet-link">
      {one.name ?? <i>Erased</i>}
    </Link>
  );
}

export const customerColumn = <Row extends { customer: Named | null }>(): Column<Row> => ({
  id: "customer",
  header: "Customer",
  accessorFn: (row) => row.customer?.name,
  enableSorting: true,
  meta: { className: "max-w-40 truncate" },
  cell: ({ row }) => <NamedLink one={row.original.customer} to="customer" />,
});

export const agentColumn = <Row extends { release: string }>(): Column<Row> => ({
  id: "agent",
  header: "Agent",
  accessorFn: (row) => row.release,
  enableSorting: true,
  meta: { className: "spare max-w-44 truncate text-muted" },
});

export const ticketColumn = <Row extends object>(conversationOf: (row: Row) => string | null): Column<Row> => ({
  id: "ticket",
  header: "Ticket",
  meta: { className: "py-0" },
  cell: ({ row }) => <TicketLink conversationId={conversationOf(row.original)} />,
});

/** Leaves out the column of tickets in a workspace that has set no link to them. */
export function useColumns<Row extends object>(columns: Column<Row>[]): Column<Row>[] {
  const hasTickets = useHasTickets();
  return useMemo(() => columns.filter(({ id }) => hasTickets || id !== "ticket"), [columns, hasTickets]);
}

export const optional = <Row extends object>(column: Column<Row>): Column<Row> => ({
  ...column,
  meta: { ...column.meta, optional: true },
});

export const whenColumn = <Row extends { at: string | null }>(name = "When"): Column<Row> => ({
  id: "when",
  header: name,
  accessorFn: (row) => row.at,
  enableSorting: true,
  sortDescFirst: true,
  meta: { className: "text-muted max-sm:ml-auto", orders: ["oldest first", "newest first"] },
  cell: ({ row }) => <Time at={row.original.at} format="minute" />,
});
