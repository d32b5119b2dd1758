"use client";

import { Braces } from "lucide-react";
import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import type { Sentence } from "@/lib/domain/picture/figure";
import { links } from "@/lib/links";
import { Referenced } from "./story-view";

/** Ties a line of the story to its action in the picture. */
export function LaneNumber({ number }: { number: number }): ReactNode {
  return (
    <span className="inline-grid size-4.5 shrink-0 place-items-center rounded-sm border border-line-strong text-[0.6875rem] leading-none font-semibold text-muted">
      <span className="sr-only">Action </span>
      {number}
    </span>
  );
}

/** A sentence, and who says so. That label opens the events behind it. */
export function Said({ sentence: { text, references, see, seqs, source } }: { sentence: Sentence }): ReactNode {
  const [, showRaw] = useQueryState("event");
  return (
    <>
      <p className="min-w-0 flex-1 wrap-anywhere">
        {references?.length ? <Referenced text={text} references={references} /> : text}{" "}
        {see && (
          <Link href={links.action(see)} prefetch={false} className="link print:hidden">
            Open it
          </Link>
        )}
      </p>
      <button
        type="button"
        title="Show the raw event"
        onClick={() => showRaw(seqs.join(","))}
        className="relative -my-0.5 flex h-6 shrink-0 items-center gap-1.5 rounded-sm px-1.5 text-xs text-muted hover:bg-sunken hover:text-ink"
      >
        <span className="sr-only">Raw event {seqs.join(" and ")}, source: </span>
        <span className="max-sm:sr-only">{source}</span>
        <span className="hidden font-mono print:inline">#{seqs.join(", ")}</span>
        <Braces aria-hidden className="size-3 print:hidden" />
      </button>
    </>
  );
}
