"use client";

import { ChevronDown, ChevronUp, PanelRight } from "lucide-react";
import { useQueryState } from "nuqs";
import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import { TicketLink } from "@/components/helpdesk/ticket-link";
import { Button, ButtonLink } from "@/components/ui/button";
import { type Column, DataTable } from "@/components/ui/data-table";
import { Sheet } from "@/components/ui/dialog";

const STEPS: Record<string, number> = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

function PreviewButton({ id }: { id: string }): ReactNode {
  const [, open] = useQueryState("open");
  return (
    <button
      type="button"
      data-preview={id}
      aria-label={`Preview ${id}`}
      onClick={() => open(id)}
      className="grid size-6 place-items-center rounded-sm text-muted hover:text-ink"
    >
      <PanelRight aria-hidden className="size-3.5" />
    </button>
  );
}

/** The last column of a `PreviewTable`: the way into the side sheet by keyboard. */
export function previewColumn<Row extends object>(): Column<Row> {
  return {
    id: "preview",
    header: () => <span className="sr-only">Preview</span>,
    enableHiding: false,
    meta: { className: "w-9 px-1 max-sm:hidden print:hidden" },
    cell: ({ row }) => <PreviewButton id={row.id} />,
  };
}

interface PreviewTableProps<Row extends object> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  rowId: (row: Row) => string;
  caption?: ReactNode;
  /** `row` is missing when a link opens one that is not on this page. */
  sheet: (
    id: string,
    row: Row | undefined,
  ) => { title: string; link: { href: string; label: string }; conversationId?: string | null; body: ReactNode };
}

/** So that Enter opens the row that the arrows have reached. */
const takeFocus = (link: HTMLElement | null): void => link?.focus();

const buttonOf = (id: string): HTMLElement | null => document.querySelector(`[data-preview="${CSS.escape(id)}"]`);

/** A table whose rows open in a side sheet, named by `?open=`. The arrow keys step through them. */
export function PreviewTable<Row extends object>({ sheet, ...table }: PreviewTableProps<Row>): ReactNode {
  const { rows, rowId } = table;
  const [openId, open] = useQueryState("open");
  const index = rows.findIndex((row) => rowId(row) === openId);
  const shown = openId === null ? undefined : sheet(openId, rows[index]);
  const lastOpen = useRef("");

  useEffect(() => {
    if (openId === null) return;
    lastOpen.current = openId;
    buttonOf(openId)?.scrollIntoView({ block: "nearest" });
  }, [openId]);

  function step(by: number): void {
    const row = rows[index + by];
    if (row) open(rowId(row));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const by = STEPS[event.key];
    if (!by || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    step(by);
  }

  return (
    <>
      <DataTable {...table} isMarked={(id) => id === openId} onRowClick={(row) => open(rowId(row))} />
      <Sheet
        title={shown?.title}
        open={shown !== undefined}
        onOpenChange={() => open(null)}
        onKeyDown={onKeyDown}
        onCloseAutoFocus={() => buttonOf(lastOpen.current)?.focus()}
      >
        {shown && (
          <>
            <div className="mb-5 flex gap-2">
              <ButtonLink ref={takeFocus} href={shown.link.href} prefetch={false} variant="primary">
                {shown.link.label}
              </ButtonLink>
              <TicketLink conversationId={shown.conversationId} asButton />
              <Button className="ml-auto" aria-label="Previous row" title="Previous row (↑)" onClick={() => step(-1)}>
                <ChevronUp aria-hidden />
              </Button>
              <Button aria-label="Next row" title="Next row (↓)" onClick={() => step(1)}>
                <ChevronDown aria-hidden />
              </Button>
            </div>
            {shown.body}
          </>
        )}
      </Sheet>
    </>
  );
}
