"use client";

import { useWindowVirtualizer } from "@tanstack/react-virtual";
import {
  ArrowRightLeft,
  Diamond,
  Eye,
  Lightbulb,
  type LucideIcon,
  MessageSquare,
  ReceiptText,
  Search,
  SearchCheck,
  Send,
  Stamp,
} from "lucide-react";
import { useQueryState } from "nuqs";
import { type ReactNode, useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { cx } from "@/components/ui/cx";
import { Link } from "@/components/ui/link";
import { StateBadge } from "@/components/ui/state-badge";
import { formatTime, Time, useZone } from "@/components/ui/time";
import type { ActionRow, Line } from "@/lib/domain/picture/told";
import type { Phase } from "@/lib/domain/story/steps";
import { links } from "@/lib/links";
import { FindingFlags } from "./finding-flags";
import { MOOD_TEXT } from "./mood";
import { LaneNumber, Said } from "./sentence-line";

/** Up to this many lines are all in the page, where the browser's own search finds them. */
const MOST_UNWINDOWED = 200;
const LINE_PX = 37;

const ICONS: Record<Phase, LucideIcon> = {
  intent: Lightbulb,
  decision: Stamp,
  attempt: Send,
  check: SearchCheck,
  effect: Diamond,
  receipt: ReceiptText,
  message: MessageSquare,
  handoff: ArrowRightLeft,
  note: Eye,
};

/** Paper gets every line. */
function usePrinting(): boolean {
  const [printing, setPrinting] = useState(false);
  useEffect(() => {
    const done = new AbortController();
    addEventListener("beforeprint", () => flushSync(() => setPrinting(true)), done);
    addEventListener("afterprint", () => setPrinting(false), done);
    return () => done.abort();
  }, []);
  return printing;
}

function Undrawn({ row: { id, title, state, findings, read } }: { row: ActionRow }): ReactNode {
  return (
    <p className="flex min-w-0 flex-wrap items-center gap-x-2 gap-y-1">
      <Link
        href={links.action(id)}
        prefetch={false}
        className={cx("wrap-anywhere", read ? "text-muted hover:text-ink hover:underline" : "link")}
      >
        {title}
      </Link>
      {!(read && state === "completed") && <StateBadge state={state} />}
      <FindingFlags kinds={findings} compact />
    </p>
  );
}

/** Its icon sits on a thread that runs down the page. */
function LineView({ line, numbered }: { line: Line; numbered: boolean }): ReactNode {
  const isSaid = "text" in line;
  const Icon = isSaid ? ICONS[line.phase] : line.read ? Search : Send;
  return (
    <>
      <span className="relative shrink-0 self-stretch pt-1.5 before:absolute before:inset-y-0 before:left-1/2 before:border-l group-first:before:top-2 group-last:before:h-2">
        <span
          className={cx(
            "relative grid size-6 place-items-center rounded-full border bg-surface",
            MOOD_TEXT[isSaid ? line.mood : "plain"],
          )}
        >
          <Icon aria-hidden className="size-3.5" />
        </span>
      </span>
      <div className="flex min-w-0 flex-1 items-start gap-2 py-2">
        {isSaid && numbered && line.lane && <LaneNumber number={line.lane} />}
        {isSaid ? <Said sentence={line} /> : <Undrawn row={line} />}
      </div>
    </>
  );
}

/** The trace in sentences. A long one draws only the lines in view. */
export function StoryLines({ linesJson, numbered }: { linesJson: string; numbered: boolean }): ReactNode {
  // React would take several times as long to send thousands of lines value by value.
  const lines = useMemo(() => JSON.parse(linesJson) as Line[], [linesJson]);
  const [chosenId] = useQueryState("step");
  const zone = useZone();
  const list = useRef<HTMLOListElement>(null);
  const [top, setTop] = useState(0);
  useLayoutEffect(() => setTop(Math.round((list.current?.getBoundingClientRect().top ?? 0) + scrollY)));
  const windowed = !usePrinting() && lines.length > MOST_UNWINDOWED;
  const virtual = useWindowVirtualizer({
    enabled: windowed,
    count: lines.length,
    estimateSize: () => LINE_PX,
    overscan: 20,
    scrollMargin: top,
    useFlushSync: false,
  });
  const inView = virtual.getVirtualItems();
  const isTimed = useMemo(() => lines.some(({ at }) => at), [lines]);
  const dayOf = (line?: Line): string => (line?.at ? formatTime(new Date(line.at), "day", zone) : "");

  function draw(index: number): ReactNode {
    const line = lines[index] as Line;
    const isChosen = "step" in line && line.step === chosenId;
    return (
      <li
        key={index}
        data-index={index}
        ref={windowed ? virtual.measureElement : undefined}
        className={cx(
          "group flex gap-x-2.5 pr-1.5 pl-3 sm:gap-x-3 sm:pr-3 sm:pl-5",
          isChosen && "bg-accent-soft print:bg-transparent",
        )}
      >
        {isTimed && (
          <div className="flex w-13 shrink-0 flex-col py-2 text-xs/5 text-muted">
            {line.at && dayOf(line) !== dayOf(lines[index - 1]) && (
              <span className="order-last leading-4">
                <Time at={line.at} format="day" />
              </span>
            )}
            {line.at ? <Time at={line.at} format="clock" /> : <span title="No time was recorded">–</span>}
          </div>
        )}
        <LineView line={line} numbered={numbered} />
      </li>
    );
  }

  if (lines.length === 0) return <p className="text-muted">No message or action is recorded.</p>;
  const height = { height: virtual.getTotalSize(), paddingTop: (inView[0]?.start ?? top) - top };
  return (
    <div className="card py-2 text-sm">
      <ol ref={list} style={windowed ? { ...height, overflowAnchor: "none" } : undefined}>
        {(windowed ? inView.map(({ index }) => index) : [...lines.keys()]).map(draw)}
      </ol>
    </div>
  );
}
