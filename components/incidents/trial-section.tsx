"use client";

import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { Loaded } from "@/components/ui/loaded";
import { type Part, Proportions } from "@/components/ui/proportions";
import { Table } from "@/components/ui/table";
import { useJson } from "@/components/ui/use-json";
import { largestFirst } from "@/lib/domain/incidents/reach";
import { sumInWords } from "@/lib/domain/took-effect";
import type { TrialLine } from "@/lib/domain/trial/report";
import { formatCount, plural } from "@/lib/domain/words";
import { links } from "@/lib/links";
import type { IncidentTrial } from "@/lib/server/features/incidents/trial";
import { Amounts } from "./labels";

/** A larger trial takes long enough that its reader should ask for it. */
const MOST_TRIED_UNASKED = 2000;

function lineWords({ of, id, tool, shadow }: TrialLine): string {
  const name = of === "limit" ? `Limit "${id}"` : of === "rule" ? `Rule "${id}" of ${tool}` : `No rule allows ${tool}`;
  return shadow ? `${name}, in shadow` : name;
}

function Result({ trial, ungated }: { trial: IncidentTrial; ungated: number }): ReactNode {
  const { actions, denied, approval_required, approved, not_judged, held, held_but_ran, version } = trial;
  const parts: Part[] = [
    { label: "Denied", value: denied, colour: "danger" },
    { label: "Sent to a person", value: approval_required, colour: "accent" },
    { label: "Allowed", value: approved, colour: "quiet" },
    { label: "Could not be judged", value: not_judged, colour: "pale" },
  ];
  const lines = trial.lines.filter((line) => line.held.count > 0).sort((a, b) => b.held.count - a.held.count);
  return (
    <div className="flex flex-col gap-3">
      <p className="max-w-3xl text-pretty">
        Version {version} of the rules would have held{" "}
        <strong>
          {held.count > 0 ? formatCount(held.count) : "none"} of its {plural(actions, "change")}
          {held.amounts.length > 0 && `, worth ${sumInWords(largestFirst(held.amounts))}`}
        </strong>
        .{held_but_ran.count > 0 && ` Of those, ${formatCount(held_but_ran.count)} ran with nobody asked.`}
        {ungated > 0 &&
          ` Rules hold only what is put to the gate, and ${plural(ungated, "change was", "changes were")} not.`}
      </p>
      <Proportions parts={parts.filter(({ value }) => value > 0)} />
      {lines.length > 0 && (
        <Table label="What would have held them">
          <thead>
            <tr>
              <th>Why</th>
              <th className="numeric">Changes</th>
              <th className="numeric max-sm:hidden">Ran unasked</th>
              <th className="numeric">Money</th>
            </tr>
          </thead>
          <tbody>
            {lines.map((line) => (
              <tr key={lineWords(line)}>
                <th scope="row" className="w-full wrap-anywhere sm:w-auto">
                  {lineWords(line)}
                </th>
                <td className="numeric">{formatCount(line.held.count)}</td>
                <td className="numeric max-sm:hidden">{formatCount(line.ran)}</td>
                <td className="numeric">
                  <Amounts amounts={line.held.amounts} />
                </td>
              </tr>
            ))}
          </tbody>
        </Table>
      )}
    </div>
  );
}

/** The trial of the rules in force on an incident's changes. It comes after the rest of the report. */
export function TrialSection({ id, actions, ungated }: { id: string; actions: number; ungated: number }): ReactNode {
  const [isAsked, setAsked] = useState(actions <= MOST_TRIED_UNASKED);
  const answer = useJson<IncidentTrial | null>(isAsked ? `${links.incident(id)}/trial` : null);
  if (isAsked) return <Loaded {...answer}>{(trial) => trial && <Result trial={trial} ungated={ungated} />}</Loaded>;
  return (
    <div className="flex flex-wrap items-center gap-3 text-sm text-muted">
      <Button onClick={() => setAsked(true)}>Run the trial</Button>
      It has not been run. It replays every action of the incident's days, which can take a minute.
    </div>
  );
}
