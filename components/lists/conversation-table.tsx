"use client";

import type { ReactNode } from "react";
import { SaidAndDone } from "@/components/conversation/said-and-done";
import { cx } from "@/components/ui/cx";
import type { Column } from "@/components/ui/data-table";
import { Link } from "@/components/ui/link";
import { Loaded } from "@/components/ui/loaded";
import { useJson } from "@/components/ui/use-json";
import { tookEffectWords } from "@/lib/domain/totals";
import { capitalize, formatCount } from "@/lib/domain/words";
import { links } from "@/lib/links";
import type { ConversationRow as Row } from "@/lib/server/features/reads/conversation-rows";
import type { ConversationPreview } from "@/lib/server/features/reads/previews";
import { AMOUNT_ORDERS, customerColumn, ticketColumn, useColumns, whenColumn } from "./cells";
import { Outcome } from "./outcome";
import { PreviewTable, previewColumn } from "./preview-table";

function TookEffect({ tookEffect, kinds, actions }: Row): ReactNode {
  const words = capitalize(tookEffectWords(tookEffect));
  if (words) return <span title={words}>{words}</span>;
  return (
    <span className="text-muted">{kinds.length > 0 ? "No change" : actions > 0 ? "Reads only" : "No action"}</span>
  );
}

const COLUMNS: Column<Row>[] = [
  {
    id: "conversation",
    header: "Conversation",
    enableHiding: false,
    meta: { className: "lead w-full max-w-0 min-w-56", namesRow: true },
    cell: ({ row: { original } }) => (
      <Link
        href={links.conversation(original.conversation_id)}
        prefetch={false}
        title={original.opening ?? undefined}
        className={cx(
          "line-clamp-2 w-fit wrap-anywhere hover:underline sm:line-clamp-1",
          !original.opening && "font-mono text-xs",
        )}
      >
        {original.opening ?? original.conversation_id}
      </Link>
    ),
  },
  {
    id: "id",
    header: "Id",
    accessorKey: "conversation_id",
    meta: { className: "max-w-44 truncate font-mono text-xs text-muted", optional: true },
  },
  { id: "outcome", header: "Outcome", cell: ({ row }) => <Outcome {...row.original} /> },
  {
    id: "amount",
    header: "Took effect",
    accessorKey: "tookEffect",
    enableSorting: true,
    sortDescFirst: true,
    meta: { className: "max-w-44 truncate", orders: AMOUNT_ORDERS },
    cell: ({ row }) => <TookEffect {...row.original} />,
  },
  {
    id: "actions",
    header: "Actions",
    accessorFn: (row) => formatCount(row.actions),
    meta: { className: "numeric max-sm:before:content-['Actions:_']", optional: true },
  },
  customerColumn(),
  {
    id: "agent",
    header: "Agent",
    accessorKey: "agent",
    meta: { className: "max-w-44 truncate text-muted", optional: true },
  },
  ticketColumn((row) => row.conversation_id),
  whenColumn("Began"),
  previewColumn(),
];

function Preview({ id }: { id: string }): ReactNode {
  return (
    <Loaded {...useJson<ConversationPreview>(`${links.conversation(id)}/summary`)}>
      {({ asked, comparisons }) => (
        <div className="flex flex-col gap-4">
          {asked && (
            <div>
              <p className="caption mb-1">The customer wrote</p>
              <p className="wrap-anywhere">“{asked}”</p>
            </div>
          )}
          <SaidAndDone {...comparisons} />
        </div>
      )}
    </Loaded>
  );
}

const idOf = (row: Row): string => row.conversation_id;

export function ConversationTable({ rows, caption }: { rows: Row[]; caption: ReactNode }): ReactNode {
  const columns = useColumns(COLUMNS);
  return (
    <PreviewTable
      label="Conversations"
      columns={columns}
      caption={caption}
      rows={rows}
      rowId={idOf}
      sheet={(id) => ({
        title: `Conversation ${id}`,
        link: { href: links.conversation(id), label: "Open the conversation" },
        conversationId: id,
        body: <Preview id={id} />,
      })}
    />
  );
}
