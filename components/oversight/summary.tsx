import type { ReactNode } from "react";
import type { Colour } from "@/components/charts/model";
import { Figure } from "@/components/ui/figure";
import { Proportions } from "@/components/ui/proportions";
import { daysInWords } from "@/lib/domain/oversight/periods";
import { ANSWERS, type Answer } from "@/lib/domain/oversight/request";
import { ANSWER_LABELS } from "@/lib/domain/oversight/words";
import { formatShare } from "@/lib/domain/trend";
import { formatCount, formatDuration, plural } from "@/lib/domain/words";
import { links } from "@/lib/links";
import type { Oversight } from "@/lib/server/features/oversight/oversight";

const COLOURS: Record<Answer, Colour> = {
  approved: "quiet",
  edited: "accent",
  denied: "danger",
  expired: "ink",
  unused: "ink",
  replaced: "pale",
  unheeded: "danger",
  waiting: "waiting",
};

export function Summary({ oversight }: { oversight: Oversight }): ReactNode {
  const { from, to, changes, ran, requests, answers, everyone, ungated } = oversight;
  const { approved, denied, edited, medianMs, mostMs } = everyone;
  const decisions = approved + denied + edited;
  const round = ungated.reduce((sum, { count }) => sum + count, 0);
  const parts = ANSWERS.filter((answer) => answers[answer] > 0).map((answer) => ({
    label: ANSWER_LABELS[answer],
    value: answers[answer],
    colour: COLOURS[answer],
    href: links.actions({ from, to, answer }),
  }));
  return (
    <section className="mb-8">
      <h2 className="mb-3 text-lg font-semibold print:text-xl">
        Oversight, {daysInWords(oversight)} <span className="text-sm font-normal text-muted">UTC</span>
      </h2>
      <div className="card p-4 sm:p-5">
        <dl className="grid grid-cols-2 gap-x-6 gap-y-4 md:grid-cols-4 print:grid-cols-4">
          <Figure
            label="Needed a person"
            href={links.actions({ from, to, is: "needed_person" })}
            notes={[`among ${plural(changes, "change")}`]}
          >
            {formatCount(requests)}
          </Figure>
          <Figure
            label="Median time to decide"
            href={medianMs === undefined ? undefined : "#deciders"}
            notes={[mostMs !== undefined && `9 in 10 within ${formatDuration(mostMs)}`]}
          >
            {medianMs === undefined ? "–" : formatDuration(medianMs)}
          </Figure>
          <Figure
            label="Refused or edited"
            href={decisions > 0 ? "#deciders" : undefined}
            notes={[`${formatCount(denied + edited)} of ${plural(decisions, "decision")}`]}
          >
            {decisions > 0 ? formatShare((denied + edited) / decisions) : "–"}
          </Figure>
          <Figure label="Went round the gate" href="#round" notes={[`of ${plural(ran, "change")} that ran`]}>
            {formatCount(round)}
          </Figure>
        </dl>
        {requests > 0 && (
          <div className="mt-5">
            <Proportions parts={parts} />
          </div>
        )}
      </div>
    </section>
  );
}
