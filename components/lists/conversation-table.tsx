"use client";

import type { ReactNode } from "react";
import { SaidAndDone } from "@/components/conversation/said-and-done";
import type { Column } from "@/components/ui/data-table";
import { Link } from "@/components/ui/link";
import { Loaded } from "@/components/ui/loaded";
import { Time } from "@/components/ui/time";
import { useJson } from "@/components/ui/use-json";
import { capitalize, spaced } from "@/lib/domain/words";
import { links } from "@/lib/links";
import type { ConversationItem } from "@/lib/server/features/reads/container-list";
import type { ConversationPreview } from "@/lib/server/features/reads/previews";
import { Outcome } from "./outcome";
import { PhoneDate } from "./phone-date";
import { PreviewTable, previewColumn } from "./preview-table";

type Row = ConversationItem & { opening?: string };

const doneIn = ({ kinds, actions }: Row): string =>
  capitalize(kinds.map(spaced).join(", ")) || (actions > 0 ? "Reads only" : "No action");

const COLUMNS: Column<Row>[] = [
  {
    header: "Conversation",
    meta: { className: "w-full max-w-0" },
    cell: ({ row: { original } }) => (
      <Link
        href={links.conversation(original.conversation_id)}
        prefetch={false}
        className="group flex w-fit max-w-full items-baseline gap-3"
      >
        <span className="max-w-36 min-w-25 shrink-0 truncate font-mono text-xs text-muted not-only:max-sm:hidden group-hover:underline only:max-w-full">
          {original.conversation_id}
        </span>
        {original.opening && (
          <span className="line-clamp-2 wrap-anywhere group-hover:underline sm:line-clamp-1">{original.opening}</span>
        )}
      </Link>
    ),
  },
  { header: "Actions", accessorFn: doneIn, meta: { className: "max-w-36 truncate text-muted max-xl:hidden" } },
  {
    header: "Outcome",
    cell: ({ row }) => (
      <>
        <Outcome {...row.original} />
        <PhoneDate at={row.original.at} />
      </>
    ),
  },
  {
    header: "Customer",
    accessorKey: "customer_id",
    meta: { className: "max-w-44 truncate text-muted max-2xl:hidden" },
  },
  {
    header: "Began",
    meta: { className: "text-muted max-sm:hidden" },
    cell: ({ row }) => <Time at={row.original.at} />,
  },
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

export function ConversationTable({ rows }: { rows: Row[] }): ReactNode {
  return (
    <PreviewTable
      label="Conversations"
      columns={COLUMNS}
      rows={rows}
      rowId={idOf}
      sheet={(id) => ({
        title: `Conversation ${id}`,
        link: { href: links.conversation(id), label: "Open the conversation" },
        body: <Preview id={id} />,
      })}
    />
  );
}
