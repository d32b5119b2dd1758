"use client";

import { createContext, type ReactNode, use, useMemo, useState } from "react";
import { closeMany } from "@/app/w/[workspace]/findings/actions";
import {
  AMOUNT_ORDERS,
  agentColumn,
  BLANK,
  customerColumn,
  optional,
  ticketColumn,
  useColumns,
  whenColumn,
} from "@/components/lists/cells";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Button } from "@/components/ui/button";
import { type Column, DataTable } from "@/components/ui/data-table";
import { Dialog } from "@/components/ui/dialog";
import { Link } from "@/components/ui/link";
import { Money } from "@/components/ui/money";
import { Notice } from "@/components/ui/notice";
import type { FindingStatus, Outcome } from "@/lib/domain/finding-text";
import type { Named } from "@/lib/domain/named";
import { plural } from "@/lib/domain/words";
import { links } from "@/lib/links";
import type { Money as Amount } from "@/sdk/src/contract";
import { OutcomeFields } from "./outcome-fields";
import { StatusBadge } from "./status-badge";

export interface FindingLine {
  id: string;
  title: string;
  label: string;
  release: string;
  customer: Named | null;
  conversationId: string | null;
  at: string | null;
  amount: Amount | null;
  status: FindingStatus;
  outcome?: Outcome;
  owner?: string;
}

function reportOf({
  closed,
  forFinance,
  notOpen,
  blocking,
}: Record<"closed" | "forFinance" | "notOpen" | "blocking", number>): string {
  return [
    `Closed ${plural(closed, "finding")}.`,
    forFinance > 0 && `Left ${plural(forFinance, "duplicate")} with an amount, which only finance can close.`,
    blocking > 0 &&
      `Left ${plural(blocking, "unknown outcome")}, whose action stays blocked until someone records whether it happened.`,
    notOpen > 0 && `${plural(notOpen, "was", "were")} no longer open.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function BulkClose({ ids, onClosed }: { ids: string[]; onClosed: (report: string) => void }): ReactNode {
  const what = plural(ids.length, "finding");
  return (
    <div className="card sticky bottom-4 mt-3 flex items-center justify-between gap-3 bg-raised px-3 py-2 text-sm shadow-overlay">
      {what} selected
      <Dialog
        title={`Close ${what}`}
        description="Each gets this outcome and note in the log."
        trigger={<Button variant="primary">Close selected</Button>}
      >
        <ActionForm action={closeMany} onSuccess={(counts) => onClosed(reportOf(counts))}>
          {ids.map((id) => (
            <input key={id} type="hidden" name="ids[]" value={id} />
          ))}
          <OutcomeFields />
          <Submit>Close {what}</Submit>
        </ActionForm>
      </Dialog>
    </div>
  );
}

interface Ticking {
  /** The findings on this page that can be closed. */
  open: string[];
  selected: string[];
  select(ids: string[]): void;
}

const Ticks = createContext<Ticking>({ open: [], selected: [], select() {} });

/** With no `id`, it ticks them all. */
function Tick({ label, id }: { label: string; id?: string }): ReactNode {
  const { open, selected, select } = use(Ticks);
  const ids = id === undefined ? open : open.filter((one) => one === id);
  if (ids.length === 0) return null;
  return (
    <input
      type="checkbox"
      aria-label={label}
      className="block size-4"
      checked={ids.every((one) => selected.includes(one))}
      onChange={({ target }) =>
        select(target.checked ? [...selected, ...ids] : selected.filter((one) => !ids.includes(one)))
      }
    />
  );
}

const COLUMNS: Column<FindingLine>[] = [
  {
    id: "tick",
    header: () => <Tick label="Select all" />,
    enableHiding: false,
    meta: { className: "w-8 pr-0 max-sm:absolute max-sm:top-3 max-sm:right-0 print:hidden" },
    cell: ({ row: { original } }) => <Tick label={`Select ${original.title}: ${original.label}`} id={original.id} />,
  },
  {
    id: "finding",
    header: "Finding",
    accessorKey: "title",
    enableSorting: true,
    enableHiding: false,
    meta: { className: "max-sm:pr-8!", namesRow: true },
    cell: ({ row: { original } }) => (
      <Link href={links.finding(original.id)} prefetch={false} className="link sm:whitespace-nowrap">
        {original.title}
      </Link>
    ),
  },
  {
    id: "action",
    header: "Action",
    meta: { className: "lead w-full max-w-0 min-w-44" },
    cell: ({ row: { original } }) => (
      <span title={original.label} className="line-clamp-2 wrap-anywhere sm:line-clamp-1">
        {original.label}
      </span>
    ),
  },
  {
    id: "outcome",
    header: "Outcome",
    cell: ({ row }) => <StatusBadge status={row.original.status} outcome={row.original.outcome} />,
  },
  {
    id: "amount",
    header: "Amount",
    accessorKey: "amount",
    enableSorting: true,
    sortDescFirst: true,
    meta: { className: "numeric", orders: AMOUNT_ORDERS },
    cell: ({ row }) => (row.original.amount ? <Money amount={row.original.amount} /> : BLANK),
  },
  customerColumn(),
  optional(agentColumn()),
  {
    id: "owner",
    header: "Owner",
    meta: { className: "max-w-36 truncate" },
    cell: ({ row }) => row.original.owner ?? BLANK,
  },
  optional(ticketColumn((row) => row.conversationId)),
  whenColumn(),
];

interface FindingsTableProps {
  lines: FindingLine[];
  mayClose: boolean;
  caption: ReactNode;
  /** They stand in for the table when there are no lines. */
  children: ReactNode;
}

const idOf = ({ id }: FindingLine): string => id;

export function FindingsTable({ lines, mayClose, caption, children }: FindingsTableProps): ReactNode {
  const [ticked, select] = useState<string[]>([]);
  const [report, setReport] = useState<string>();
  const open = mayClose ? lines.filter(({ status }) => status === "open").map(idOf) : [];
  const selected = open.filter((id) => ticked.includes(id));
  const [hasOpen, hasResolved] = [open.length > 0, lines.some(({ status }) => status === "resolved")];
  const all = useColumns(COLUMNS);
  const columns = useMemo(
    () => all.filter(({ id }) => (hasOpen || id !== "tick") && (hasResolved || id !== "outcome")),
    [all, hasOpen, hasResolved],
  );
  return (
    <Ticks value={{ open, selected, select }}>
      {report && (
        <Notice role="status" className="mb-3">
          {report}
        </Notice>
      )}
      {lines.length === 0 ? (
        children
      ) : (
        <DataTable
          label="Findings"
          columns={columns}
          rows={lines}
          rowId={idOf}
          caption={caption}
          isMarked={(id) => selected.includes(id)}
        />
      )}
      {selected.length > 0 && (
        <BulkClose
          ids={selected}
          onClosed={(text) => {
            setReport(text);
            select([]);
          }}
        />
      )}
    </Ticks>
  );
}
