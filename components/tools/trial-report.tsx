import type { ReactNode } from "react";
import { ActionLink } from "@/components/findings/action-link";
import { Notice } from "@/components/ui/notice";
import { Table } from "@/components/ui/table";
import type { ToolRule } from "@/lib/domain/catalogue";
import { formatCount, plural } from "@/lib/domain/words";
import type { Trial } from "@/lib/server/features/catalogue/trial";
import { TREATMENTS } from "./words";

function Caveats({ trial: { masked, gone, rules } }: { trial: Trial }): ReactNode {
  const caveats = [
    masked > 0 &&
      `${plural(masked, "action")} cannot be judged: a rule reads a value that was masked before it was stored. The gate sees the real one.`,
    gone > 0 && `${plural(gone, "action")} cannot be judged: the input was never sent, or has been erased.`,
    ...rules.map(
      ({ id, failed }) =>
        failed > 0 &&
        `“${id}” could not be evaluated on ${plural(failed, "action")}, so a person would be asked. Guard an optional field with has().`,
    ),
  ].filter((caveat) => caveat !== false);
  return caveats.map((caveat) => (
    <Notice key={caveat} tone="waiting">
      {caveat}
    </Notice>
  ));
}

export function TrialReport({ trial, stale }: { trial: Trial; stale: boolean }): ReactNode {
  const { actions, masked, gone, changed, before, after, rules, examples } = trial;
  if (actions === 0) return <p className="mt-4 text-sm">This tool has no past actions to try it on.</p>;
  const judged = actions - masked - gone;
  return (
    <div className="mt-4 flex flex-col gap-3 border-t pt-4 text-sm">
      {stale && <Notice>You have changed the draft since this trial.</Notice>}
      {judged > 0 && (
        <p className="font-semibold">
          {changed === 0 ? "None" : formatCount(changed)} of {plural(judged, "past action")} would be treated
          differently.
        </p>
      )}
      <Caveats trial={trial} />
      <Table label="Treatment of past actions">
        <thead>
          <tr>
            <th scope="col">Treatment</th>
            <th scope="col" className="numeric">
              In force
            </th>
            <th scope="col" className="numeric">
              This draft
            </th>
          </tr>
        </thead>
        <tbody>
          {(Object.keys(TREATMENTS) as ToolRule["then"][]).map((treatment) => (
            <tr key={treatment}>
              <th scope="row">{TREATMENTS[treatment]}</th>
              <td className="numeric text-muted">{formatCount(before[treatment])}</td>
              <td className={before[treatment] === after[treatment] ? "numeric" : "numeric font-semibold"}>
                {formatCount(after[treatment])}
              </td>
            </tr>
          ))}
        </tbody>
      </Table>
      {rules.length > 0 && (
        <p className="text-muted wrap-anywhere">
          Matches: {rules.map(({ id, matched }) => `${id} (${formatCount(matched)})`).join(", ")}.
        </p>
      )}
      <ul className="flex flex-col gap-2">
        {examples.map((example) => (
          <li key={example.actionId}>
            <ActionLink action={example} newTab />
            <span className="block text-muted">
              {TREATMENTS[example.before]} → {TREATMENTS[example.after]}, by {example.rule ?? "the review mode"}
            </span>
          </li>
        ))}
      </ul>
      {changed > examples.length && <p className="text-muted">And {formatCount(changed - examples.length)} earlier.</p>}
    </div>
  );
}
