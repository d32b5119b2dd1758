import type { ReactNode } from "react";
import { LinkRow, LinkRows } from "@/components/home/link-row";
import { QUESTION_IDS, QUESTIONS, type QuestionId } from "@/lib/domain/questions";
import { plural } from "@/lib/domain/words";

/** The seven questions with their totals. `explained` adds what each one counts. */
export function QuestionList({
  totals,
  explained,
}: {
  totals: Record<QuestionId, number>;
  explained?: boolean;
}): ReactNode {
  return (
    <LinkRows>
      {QUESTION_IDS.map((id) => (
        <LinkRow
          key={id}
          href={`/questions/${id}`}
          aside={totals[id] > 0 ? plural(totals[id], ...QUESTIONS[id].unit) : "None"}
        >
          <span className={explained ? "text-base font-semibold" : undefined}>{QUESTIONS[id].asks}</span>
          {explained && <span className="block text-muted">{QUESTIONS[id].counts}</span>}
        </LinkRow>
      ))}
    </LinkRows>
  );
}
