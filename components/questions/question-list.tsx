import type { ReactNode } from "react";
import { Sparkline } from "@/components/charts/sparkline";
import { cx } from "@/components/ui/cx";
import { Link } from "@/components/ui/link";
import { countOf, RATES } from "@/lib/domain/measures";
import { QUESTION_IDS, QUESTIONS } from "@/lib/domain/questions";
import { formatCount } from "@/lib/domain/words";
import { links, withQuery } from "@/lib/links";
import type { Performance } from "@/lib/server/features/agents/performance";

/** The seven questions, each with its trend and how many actions answer it. `explained` adds what it asks. */
export function QuestionList({ performance, explained }: { performance: Performance; explained?: boolean }): ReactNode {
  const { agent, period, cells, bars, before } = performance;
  return (
    <ul
      className={cx(
        "grid grid-cols-[fit-content(55%)_minmax(3rem,1fr)_auto_auto] gap-x-3 text-sm",
        explained ? "card divide-y sm:gap-x-6" : "-mx-1.5",
      )}
    >
      {QUESTION_IDS.map((id) => {
        const { title, asks } = QUESTIONS[id];
        const rows = RATES[id].part;
        const count = countOf(cells, rows);
        return (
          <li key={id} className="col-span-full grid grid-cols-subgrid">
            <Link
              href={agent ? links.actions({ agent, ...rows, ...period }) : withQuery(`/questions/${id}`, period)}
              prefetch={false}
              className={cx(
                "relative col-span-full grid grid-cols-subgrid items-center -outline-offset-2 hover:bg-sunken",
                explained ? "p-3" : "min-h-7 rounded-sm px-1.5",
              )}
            >
              <span>
                <span className={cx(explained && "text-base font-semibold")}>{title}</span>{" "}
                {explained && <span className="block text-muted max-sm:hidden">{asks}</span>}
              </span>
              <Sparkline
                values={bars.map((bar) => countOf(bar.rows, rows))}
                className={explained ? "h-9 w-full" : "h-4.5 w-full"}
              />
              <span
                className={cx("min-w-6 text-right", count > 0 ? "font-semibold" : "text-muted", explained && "text-lg")}
              >
                {formatCount(count)}
                <span className="sr-only"> {count === 1 ? "action" : "actions"}</span>
              </span>{" "}
              {!!before?.cells.length && (
                <span className="text-right text-xs text-muted">was {formatCount(countOf(before.cells, rows))}</span>
              )}
            </Link>
          </li>
        );
      })}
    </ul>
  );
}
