import { Fragment, type ReactNode } from "react";
import { cx } from "@/components/ui/cx";
import type { Passage } from "@/lib/domain/story/story";

/** Sets the outside references in a sentence apart, since they are what a reader goes on to look up. */
export function Referenced({ text, references }: { text: string; references: string[] }): ReactNode {
  return text.split(/(?<= |\()|(?=[.,):]*(?: |$))/).map((word, index) =>
    references.includes(word) ? (
      <code key={index} className="rounded-sm bg-sunken px-1 py-0.5 font-mono text-xs">
        {word}
      </code>
    ) : (
      word
    ),
  );
}

interface PassagesProps {
  passages: Passage[];
  references?: string[];
  className?: string;
}

export function Passages({ passages, references = [], className }: PassagesProps): ReactNode {
  if (passages.length === 0) return null;
  return (
    <dl className={cx("grid gap-x-4 sm:grid-cols-[5.5rem_minmax(0,1fr)] sm:gap-y-3", className)}>
      {passages.map(({ label, sentences }) => (
        <Fragment key={label}>
          <dt className="caption pt-[3px] max-sm:not-first:mt-3">{label}</dt>
          <dd className="max-w-2xl space-y-1 wrap-anywhere">
            {sentences.map((text, index) => (
              <p key={index}>{references.length > 0 ? <Referenced text={text} references={references} /> : text}</p>
            ))}
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}
