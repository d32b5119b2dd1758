"use client";

import type { ReactNode } from "react";
import { FindingFlags } from "@/components/trace/finding-flags";
import { Passages } from "@/components/trace/story-view";
import { CopyId } from "@/components/ui/copy";
import { cx } from "@/components/ui/cx";
import type { Column } from "@/components/ui/data-table";
import { Fact, Facts } from "@/components/ui/facts";
import { Link } from "@/components/ui/link";
import { Loaded } from "@/components/ui/loaded";
import { Money } from "@/components/ui/money";
import { StateBadge } from "@/components/ui/state-badge";
import { Time } from "@/components/ui/time";
import { useJson } from "@/components/ui/use-json";
import { toolName } from "@/lib/domain/words";
import { links } from "@/lib/links";
import type { ActionItem } from "@/lib/server/features/reads/action-list";
import type { ActionPreview } from "@/lib/server/features/reads/previews";
import {
  AMOUNT_ORDERS,
  agentColumn,
  BLANK,
  customerColumn,
  NamedLink,
  optional,
  ticketColumn,
  useColumns,
  whenColumn,
} from "./cells";
import { PreviewTable, previewColumn } from "./preview-table";

/** Only what took effect is in the totals, so what was only asked for is paler. */
function Amount({ paid, amount, tookEffect }: ActionItem): ReactNode {
  const money = paid ?? amount;
  if (!money) return BLANK;
  if (tookEffect && paid) return <Money amount={money} />;
  return (
    <span title="Asked for. It is not in the totals of what took effect." className="text-muted italic">
      <Money amount={money} />
    </span>
  );
}

const COLUMNS: Column<ActionItem>[] = [
  {
    id: "action",
    header: "Action",
    enableHiding: false,
    meta: { className: "lead w-full max-w-0 min-w-56", namesRow: true },
    cell: ({ row: { original } }) => (
      <span className="flex items-center gap-2">
        <Link
          href={links.action(original.actionId)}
          prefetch={false}
          title={original.label}
          className={cx(
            "line-clamp-2 wrap-anywhere hover:underline sm:line-clamp-1",
            original.kind === "read" && "text-muted",
          )}
        >
          {original.label}
        </Link>
        <FindingFlags kinds={original.findings} compact />
      </span>
    ),
  },
  {
    id: "state",
    header: "State",
    accessorKey: "state",
    enableSorting: true,
    cell: ({ row }) => <StateBadge state={row.original.state} />,
  },
  {
    id: "amount",
    header: "Amount",
    accessorFn: (row) => row.paid ?? row.amount,
    enableSorting: true,
    sortDescFirst: true,
    meta: { className: "numeric", orders: AMOUNT_ORDERS },
    cell: ({ row }) => <Amount {...row.original} />,
  },
  customerColumn(),
  {
    id: "target",
    header: "Target",
    accessorFn: (row) => row.target?.name,
    enableSorting: true,
    meta: { className: "max-w-40 truncate", optional: true },
    cell: ({ row }) => <NamedLink one={row.original.target} to="target" />,
  },
  agentColumn(),
  {
    id: "tool",
    header: "Tool",
    accessorFn: toolName,
    enableSorting: true,
    meta: { className: "max-w-52 truncate text-muted", optional: true },
  },
  {
    id: "attempts",
    header: "Attempts",
    accessorKey: "attempts",
    enableSorting: true,
    sortDescFirst: true,
    meta: {
      className: "numeric max-sm:before:content-['Attempts:_']",
      optional: true,
      orders: ["fewest first", "most first"],
    },
  },
  {
    id: "reference",
    header: "Reference",
    meta: { className: "max-w-44 truncate font-mono text-xs", optional: true },
    cell: ({ row }) => row.original.references.join(", ") || BLANK,
  },
  optional(ticketColumn((row) => row.conversationId)),
  whenColumn(),
  previewColumn(),
];

/** A customer's or a target's own page has less room, and need not name its customer in every row. */
const FEWER_COLUMNS = COLUMNS.map((column) => (["customer", "agent"].includes(column.id) ? optional(column) : column));

function Preview({ id, row }: { id: string; row: ActionItem | undefined }): ReactNode {
  return (
    <Loaded {...useJson<ActionPreview>(`${links.trace(id)}/story`)}>
      {({ state, findings, verdict, passages, references }) => (
        <div className="flex flex-col gap-4">
          <div className="flex flex-wrap items-center gap-2">
            <p className="w-full font-semibold">{verdict}</p>
            <StateBadge state={state} />
            <FindingFlags kinds={findings} />
          </div>
          <Passages passages={passages} references={references} />
          <Facts className="border-t pt-4">
            <Fact label="Action">
              <CopyId id={id} length={40} />
            </Fact>
            <Fact label="Customer">{row?.customer && <NamedLink one={row.customer} to="customer" />}</Fact>
            <Fact label="Target">{row?.target && <NamedLink one={row.target} to="target" />}</Fact>
            <Fact label="Conversation">
              {row?.conversationId && (
                <Link href={links.conversation(row.conversationId)} prefetch={false} className="link">
                  {row.conversationId}
                </Link>
              )}
            </Fact>
            <Fact label="When">{row && <Time at={row.at} format="full" />}</Fact>
          </Facts>
        </div>
      )}
    </Loaded>
  );
}

const idOf = (row: ActionItem): string => row.actionId;

export function ActionTable({
  rows,
  caption,
  narrow,
}: {
  rows: ActionItem[];
  caption: ReactNode;
  narrow?: boolean;
}): ReactNode {
  const columns = useColumns(narrow ? FEWER_COLUMNS : COLUMNS);
  return (
    <PreviewTable
      label="Actions"
      columns={columns}
      caption={caption}
      rows={rows}
      rowId={idOf}
      sheet={(id, row) => ({
        title: row?.label ?? "Action",
        link: { href: links.action(id), label: "Open the trace" },
        conversationId: row?.conversationId,
        body: <Preview id={id} row={row} />,
      })}
    />
  );
}
