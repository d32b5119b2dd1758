import type { ReactNode } from "react";
import { ActionLink } from "@/components/findings/action-link";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { Section } from "@/components/ui/section";
import { Table } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import { ANSWER_LABELS, HASTY_MS } from "@/lib/domain/oversight/words";
import { formatShare } from "@/lib/domain/trend";
import { formatCount, formatDuration, plural } from "@/lib/domain/words";
import { links } from "@/lib/links";
import type { Decider, Oversight } from "@/lib/server/features/oversight/oversight";
import { Count, Nothing } from "./count";

const MOST_REASONS = 50;

export function ReasonsSection({ oversight: { reasons } }: { oversight: Oversight }): ReactNode {
  const cut = reasons.length > MOST_REASONS && `The ${MOST_REASONS} most common reasons. The export has every request.`;
  return (
    <Section title="What needed a person" description={cut}>
      {reasons.length === 0 ? (
        <Nothing>Nothing did.</Nothing>
      ) : (
        <Table label="Why a person was needed">
          <thead>
            <tr>
              <th>Why, and for which tool</th>
              <th className="numeric">Requests</th>
              <th className="numeric max-sm:hidden">Approved</th>
              <th className="numeric max-sm:hidden">Edited</th>
              <th className="numeric">Refused</th>
              <th className="numeric max-sm:hidden">Expired</th>
              <th className="numeric max-sm:hidden">Waiting, other</th>
            </tr>
          </thead>
          <tbody>
            {reasons.slice(0, MOST_REASONS).map(({ why, tool, requests, answers }) => (
              <tr key={`${tool} ${why}`}>
                <th scope="row" className="wrap-anywhere">
                  <span className="mr-1">{why}</span> <span className="inline-block text-xs text-muted">{tool}</span>
                </th>
                <Count of={requests} />
                <Count of={answers.approved} wide />
                <Count of={answers.edited} wide />
                <Count of={answers.denied} />
                <Count of={answers.expired + answers.unused} wide />
                <Count of={answers.waiting + answers.replaced + answers.unheeded} wide />
              </tr>
            ))}
          </tbody>
        </Table>
      )}
    </Section>
  );
}

function Wait({ ms, className }: { ms?: number; className: string }): ReactNode {
  return <td className={className}>{ms === undefined ? <span className="text-muted">–</span> : formatDuration(ms)}</td>;
}

function DeciderRow({ decider }: { decider: Decider }): ReactNode {
  const { name, address, reported, approved, denied, edited, withdrew, hasty, medianMs, mostMs } = decider;
  const decisions = approved + denied + edited;
  return (
    <tr>
      <th scope="row" className="wrap-anywhere">
        <span className="mr-1">{name}</span>{" "}
        {address && <span className="mr-1 inline-block text-xs text-muted max-sm:hidden">{address}</span>}{" "}
        {reported && <Badge dashed>As the agent reported</Badge>}{" "}
        {hasty > 0 && (
          <Badge tone="waiting">
            {formatCount(hasty)} approved within {formatDuration(HASTY_MS)}
          </Badge>
        )}{" "}
        {withdrew > 0 && <Badge>{plural(withdrew, "approval")} taken back</Badge>}
      </th>
      <Count of={decisions} />
      <Count of={denied} wide />
      <Count of={edited} wide />
      <td className="numeric">{decisions > 0 && formatShare((denied + edited) / decisions)}</td>
      <Wait ms={medianMs} className="numeric" />
      <Wait ms={mostMs} className="numeric max-sm:hidden" />
    </tr>
  );
}

export function DecidersSection({
  oversight: { deciders, everyone, moreDeciders },
}: {
  oversight: Oversight;
}): ReactNode {
  const description = [
    deciders.some(({ reported }) => reported) &&
      "A decision that an agent reported was not made here, so it rests on the agent's word.",
    moreDeciders && "These are the busiest. The export has every decision.",
  ];
  return (
    <Section
      id="deciders"
      title="Who decided"
      className="break-inside-avoid"
      description={description.filter(Boolean).join(" ")}
    >
      {deciders.length === 0 ? (
        <Nothing>Nobody made a decision.</Nothing>
      ) : (
        <Table label="Who decided">
          <thead>
            <tr>
              <th>Person</th>
              <th className="numeric">Decisions</th>
              <th className="numeric max-sm:hidden">Refused</th>
              <th className="numeric max-sm:hidden">Edited</th>
              <th className="numeric whitespace-normal">Refused or edited</th>
              <th className="numeric whitespace-normal">Median time</th>
              <th className="numeric whitespace-normal max-sm:hidden">9 in 10 within</th>
            </tr>
          </thead>
          <tbody>
            {deciders.map((decider) => (
              <DeciderRow key={`${decider.name} ${decider.address} ${decider.reported}`} decider={decider} />
            ))}
          </tbody>
          {deciders.length > 1 && (
            <tfoot className="font-semibold print:table-row-group">
              <DeciderRow decider={{ ...everyone, hasty: 0, withdrew: 0 }} />
            </tfoot>
          )}
        </Table>
      )}
    </Section>
  );
}

export function ExpiredSection({ oversight: { from, to, answers, expired } }: { oversight: Oversight }): ReactNode {
  const all = answers.expired + answers.unused;
  const more = all > expired.length && (
    <Link href={links.actions({ from, to, answer: ["expired", "unused"] })} prefetch={false} className="link">
      All {formatCount(all)}
    </Link>
  );
  const counts = `${formatCount(answers.expired)} with no answer, and ${formatCount(answers.unused)} approved and never run.`;
  return (
    <Section title="What expired" description={all > 0 && counts} aside={more}>
      {all === 0 && <Nothing>Nothing did.</Nothing>}
      <ul className="card divide-y text-sm empty:hidden">
        {expired.map((request) => (
          <li key={request.actionId} className="flex min-h-9 flex-wrap items-center gap-x-4 px-3 py-1.5">
            <span className="min-w-0 flex-1 basis-56">
              <ActionLink action={request} />
            </span>
            {ANSWER_LABELS[request.answer]}
            <span className="text-muted">
              <Time at={request.at} />
            </span>
          </li>
        ))}
      </ul>
    </Section>
  );
}
