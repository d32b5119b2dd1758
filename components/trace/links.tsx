import { type LucideIcon, SearchCheck, TriangleAlert, Unlink } from "lucide-react";
import type { CSSProperties, ReactNode } from "react";
import { cx } from "@/components/ui/cx";
import { type Link, markOf, pathOf } from "@/lib/domain/picture/layout";
import { MOOD_TEXT } from "./mood";

const ICONS: Record<string, LucideIcon> = { broken: Unlink, check: SearchCheck, alarm: TriangleAlert };

function LinkMark({ link }: { link: Link }): ReactNode {
  const Icon = ICONS[link.line] ?? ICONS[link.mark ?? ""];
  if (!Icon && link.line !== "stop") return null;
  const { along, across } = markOf(link);
  return (
    <span
      style={{ "--along": `${along}%`, "--across": `${across}%` } as CSSProperties}
      className={cx(
        "absolute top-(--along) left-(--across) -translate-1/2 @xl:top-(--across) @xl:left-(--along)",
        MOOD_TEXT[link.mood],
        Icon ? "rounded-full bg-surface p-1" : "h-1 w-7 rounded-full bg-current @xl:h-7 @xl:w-1",
      )}
    >
      {Icon && <Icon className={link.line === "broken" ? "size-4.5" : "size-3.5"} strokeWidth={2.25} />}
    </span>
  );
}

/** The links that cross one gap. On a phone the same drawing is turned to run downwards. The steps say the same in words. */
export function Links({ links }: { links: Link[] }): ReactNode {
  const isPlain = links.every(
    ({ line, mark, start, end }) => (line === "solid" || line === "faint") && !mark && start === end,
  );
  return (
    <div aria-hidden className={cx("relative w-full @xl:h-full", isPlain ? "h-4" : "h-10")}>
      <svg aria-hidden viewBox="0 0 100 100" preserveAspectRatio="none" className="absolute size-full overflow-visible">
        <g className="@max-xl:[transform:matrix(0,1,1,0,0,0)]">
          {links.map((link) => (
            <path
              key={`${link.from} ${link.to}`}
              d={pathOf(link)}
              data-line={link.line}
              vectorEffect="non-scaling-stroke"
              strokeDasharray={link.line === "dashed" ? "4 4" : undefined}
              className={cx(
                "fill-none stroke-current stroke-2",
                link.line === "faint" ? "text-line-strong" : MOOD_TEXT[link.mood],
              )}
            />
          ))}
        </g>
      </svg>
      {links.map((link) => (
        <LinkMark key={`${link.from} ${link.to}`} link={link} />
      ))}
    </div>
  );
}
