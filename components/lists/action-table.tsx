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
import { links } from "@/lib/links";
import type { ActionItem } from "@/lib/server/features/reads/action-list";
import type { ActionPreview } from "@/lib/server/features/reads/previews";
import { PhoneDate } from "./phone-date";
import { PreviewTable, previewColumn } from "./preview-table";

const COLUMNS: Column<ActionItem>[] = [
  {
    header: "Action",
    meta: { className: "w-full max-w-0" },
    cell: ({ row: { original } }) => (
      <span className="flex items-center gap-2">
        <Link
          href={links.action(original.actionId)}
          prefetch={false}
          title={original.label}
          className={cx("line-clamp-2 wrap-anywhere hover:underline sm:line-clamp-1", original.read && "text-muted")}
        >
          {original.label}
        </Link>
        <FindingFlags kinds={original.findings} compact />
      </span>
    ),
  },
  {
    header: "State",
    cell: ({ row }) => (
      <>
        <StateBadge state={row.original.state} />
        <PhoneDate at={row.original.at} />
      </>
    ),
  },
  {
    header: "Amount",
    meta: { className: "numeric max-sm:hidden" },
    cell: ({ row }) => <Money amount={row.original.paid ?? row.original.amount} />,
  },
  { header: "Agent", accessorKey: "release", meta: { className: "max-w-44 truncate text-muted max-xl:hidden" } },
  { header: "When", meta: { className: "text-muted max-sm:hidden" }, cell: ({ row }) => <Time at={row.original.at} /> },
  previewColumn(),
];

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

export function ActionTable({ rows }: { rows: ActionItem[] }): ReactNode {
  return (
    <PreviewTable
      label="Actions"
      columns={COLUMNS}
      rows={rows}
      rowId={idOf}
      sheet={(id, row) => ({
        title: row?.label ?? "Action",
        link: { href: links.action(id), label: "Open the trace" },
        body: <Preview id={id} row={row} />,
      })}
    />
  );
}
