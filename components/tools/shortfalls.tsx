import type { ReactNode } from "react";
import { Notice } from "@/components/ui/notice";
import type { Catalogue } from "@/lib/domain/catalogue";
import { formatCount } from "@/lib/domain/words";
import { shortfallsOf } from "@/lib/server/features/catalogue/catalogue";
import type { Caller } from "@/lib/server/platform/caller";

const MOST_SHOWN = 5;

interface ShortfallsProps extends Partial<Pick<Catalogue, "entries" | "limits">> {
  caller: Caller;
  className?: string;
}

export async function Shortfalls({
  caller,
  entries = [],
  limits = [],
  className,
}: ShortfallsProps): Promise<ReactNode> {
  const sentences = await shortfallsOf(caller, { entries, limits });
  if (sentences.length === 0) return null;
  return (
    <Notice tone="waiting" title="Too few people can approve" className={className}>
      {sentences.slice(0, MOST_SHOWN).map((sentence) => (
        <p key={sentence}>{sentence}</p>
      ))}
      {sentences.length > MOST_SHOWN && <p>And {formatCount(sentences.length - MOST_SHOWN)} more.</p>}
      <p className="mt-1">
        Such a request waits until it expires, unless an admin adds approvers under Settings, Members.
      </p>
    </Notice>
  );
}
