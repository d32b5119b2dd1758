"use client";

import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useEffect, useRef } from "react";
import { Anchor } from "@/components/ui/link";
import { Money } from "@/components/ui/money";
import { StateBadge } from "@/components/ui/state-badge";
import { RelativeTime } from "@/components/ui/time";
import type { Brief } from "@/lib/server/features/approvals/inbox";

const ROW_PX = 60;

interface RequestListProps {
  requests: Brief[];
  /** Whether each time is a deadline. */
  deadlines: boolean;
  /** The open one, or -1. */
  index: number;
  /** Absent when rows cannot be selected. */
  ticked?: ReadonlySet<string>;
  onTick(id: string): void;
  onOpen(id: string): void;
  hrefOf(id: string): string;
}

/** Only the rows in view are drawn, so that thousands scroll as smoothly as ten. */
export function RequestList({
  requests,
  deadlines,
  index,
  ticked,
  onTick,
  onOpen,
  hrefOf,
}: RequestListProps): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const rows = useVirtualizer({
    count: requests.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PX,
    initialRect: { width: 0, height: 12 * ROW_PX },
    overscan: 6,
  });
  useEffect(() => {
    if (index >= 0) rows.scrollToIndex(index);
  }, [rows, index]);

  return (
    <div ref={scroller} className="max-h-[calc(100dvh-16rem)] overflow-y-auto">
      <ul className="relative" style={{ height: rows.getTotalSize() }}>
        {rows.getVirtualItems().map((row) => {
          const { id, consequence, amount, state, at } = requests[row.index] as Brief;
          return (
            <li
              key={id}
              aria-posinset={row.index + 1}
              aria-setsize={requests.length}
              style={{ height: ROW_PX, translate: `0 ${row.start}px` }}
              className="absolute inset-x-0 flex items-center gap-3 border-t px-3 text-sm first:border-t-0 hover:bg-sunken has-aria-[current]:bg-accent-soft"
            >
              {ticked && (
                <input
                  type="checkbox"
                  aria-label={`Select: ${consequence}`}
                  className="size-4 shrink-0"
                  checked={ticked.has(id)}
                  onChange={() => onTick(id)}
                />
              )}
              <Anchor
                href={hrefOf(id)}
                aria-current={row.index === index ? "true" : undefined}
                className="flex h-full min-w-0 flex-1 flex-col justify-center -outline-offset-2"
                onClick={(event) => {
                  if (event.metaKey || event.ctrlKey) return;
                  event.preventDefault();
                  onOpen(id);
                }}
              >
                <span className="truncate">{consequence}</span>
                <span className="flex items-center gap-1 text-xs text-muted">
                  {deadlines ? "Expires" : <StateBadge state={state} />}
                  <RelativeTime at={at} />
                  {amount && <Money amount={amount} className="ml-auto text-sm text-ink" />}
                </span>
              </Anchor>
            </li>
          );
        })}
      </ul>
    </div>
  );
}
