import type { ReactNode } from "react";
import { Disclosure } from "@/components/ui/disclosure";
import { clipped, spelled } from "@/lib/domain/words";

/** However long it is, it takes a third of a screen. */
export function Scroller({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <section
      // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must take the keyboard's focus
      tabIndex={0}
      aria-label={label}
      className="max-h-64 overflow-y-auto rounded-md border bg-page px-2.5 py-2"
    >
      {children}
    </section>
  );
}

/** What an approval binds is never left out, only folded. */
export function Rest({ summary, children }: { summary: string; children: ReactNode }): ReactNode {
  return (
    <Disclosure summary={summary} className="mt-1 w-full font-normal">
      <Scroller label={summary}>{children}</Scroller>
    </Disclosure>
  );
}

/** The start of a long text, with the whole a step away. */
export function Folded({
  text,
  length,
  children,
}: {
  text: string;
  length: number;
  children(text: string): ReactNode;
}): ReactNode {
  if (text.length <= length) return children(text);
  return (
    <>
      {children(clipped(text, length))}
      <Rest summary="Read it whole">
        <p className="text-sm whitespace-pre-wrap wrap-anywhere">
          <bdi>{spelled(text)}</bdi>
        </p>
      </Rest>
    </>
  );
}
