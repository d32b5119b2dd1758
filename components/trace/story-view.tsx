import { Fragment, type ReactNode } from "react";
import { cx } from "@/components/ui/cx";
import { StateBadge } from "@/components/ui/state-badge";
import type { Chapter, Passage, Story } from "@/lib/domain/story/story";
import { actionAnchor } from "@/lib/links";
import { FindingFlags } from "./finding-flags";

/** Sets the outside references in a sentence apart, since they are what a reader goes on to look up. */
function Sentence({ text, references }: { text: string; references: string[] }): ReactNode {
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
          <dd className={cx("max-w-2xl space-y-1 wrap-anywhere", label === "Record" && "text-sm/5.5 text-muted")}>
            {sentences.map((text, index) => (
              <p key={index}>{references.length > 0 ? <Sentence text={text} references={references} /> : text}</p>
            ))}
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}

export function StoryView({ story, footer }: { story: Story; footer: (chapter: Chapter) => ReactNode }): ReactNode {
  const { opening, chapters, closing } = story;
  return (
    <div className="card divide-y *:px-4 *:py-4 sm:*:px-5">
      <Passages passages={opening} />
      {chapters.map((chapter) => (
        <article key={chapter.id} id={actionAnchor(chapter.id)}>
          <div className="mb-3 flex flex-wrap items-center gap-x-2 gap-y-1">
            <h3 className="font-semibold wrap-anywhere">{chapter.title}</h3>
            <StateBadge state={chapter.state} />
            <FindingFlags kinds={chapter.findings} />
          </div>
          <Passages passages={chapter.passages} references={chapter.references} />
          {footer(chapter)}
        </article>
      ))}
      <Passages passages={closing} />
      {opening.length + chapters.length + closing.length === 0 && (
        <p className="text-muted">No message or action is recorded.</p>
      )}
    </div>
  );
}
