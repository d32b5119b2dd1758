import type { ReactNode } from "react";
import { ActionLink } from "@/components/findings/action-link";
import { Disclosure } from "@/components/ui/disclosure";
import { Notice } from "@/components/ui/notice";
import { type Difference, ruleKey } from "@/lib/domain/catalogue-changes";
import { type Cases, casesWords, lineName, moneyWords, type Trial, type TrialLine } from "@/lib/domain/trial/report";
import { capitalize, formatCount, listed, plural } from "@/lib/domain/words";
import { ShadowBadge } from "./rule-sentence";

function Latest({ of: { count, latest } }: { of: Cases }): ReactNode {
  if (count === 0) return null;
  const summary = count > latest.length ? `The latest ${latest.length}` : count === 1 ? "The case" : "The cases";
  return (
    <Disclosure summary={summary}>
      <ul className="mb-1 ml-4.5 flex flex-col gap-1">
        {latest.map(({ action_id, label }) => (
          <li key={action_id}>
            <ActionLink action={{ actionId: action_id, label }} newTab />
          </li>
        ))}
      </ul>
    </Disclosure>
  );
}

function Line({ line }: { line: TrialLine }): ReactNode {
  const { of, approved, approval_required, denied, not_judged, failed, held, ran } = line;
  const did = [
    denied > 0 && `denied ${formatCount(denied)}`,
    approval_required > 0 && `asked about ${formatCount(approval_required)}`,
    approved > 0 && `${of === "limit" ? "raised a finding on" : "allowed"} ${formatCount(approved)}`,
  ].filter((part) => part !== false);
  const why =
    of === "limit"
      ? "the call names no customer, target or amount that it needs, or is in another currency"
      : "a value that it reads is missing, such as a record that was not looked up";
  return (
    <li className="py-2">
      <div className="flex flex-wrap items-baseline justify-between gap-x-3">
        <span className="font-semibold wrap-anywhere">
          {{ rule: line.id, limit: `Limit "${line.id}"`, mode: capitalize(lineName(line)) }[of]}{" "}
          {line.shadow && <ShadowBadge />}
        </span>
        {held.amounts.length > 0 && <span>{moneyWords(held.amounts)} held</span>}
      </div>
      <p className="text-muted">
        {did.length > 0 ? `Would have ${listed(did)}.` : not_judged === 0 && "Would never have fired."}
        {ran > 0 && ` Of those held, ${formatCount(ran)} ran with nobody asked.`}
        {failed > 0 && ` On ${formatCount(failed)}, ${why}.`}
        {not_judged > 0 && ` ${formatCount(not_judged)} could not be judged.`}
      </p>
      <Latest of={held} />
    </li>
  );
}

function Lines({ label, lines }: { label: string; lines: TrialLine[] }): ReactNode {
  return (
    <ul aria-label={label} className="divide-y border-t empty:hidden">
      {lines.map((line) => (
        <Line key={`${line.of} ${line.id}`} line={line} />
      ))}
    </ul>
  );
}

interface TrialReportProps {
  trial: Trial;
  /** Between what is in force and the draft that was tried. */
  differences: Difference[];
  ofLimit: boolean;
}

export function TrialReport({ trial, differences, ofLimit }: TrialReportProps): ReactNode {
  const { actions, not_judged, allowed_but_held } = trial;
  if (actions === 0) return <p>It covers no action of that time. Try a longer one.</p>;
  const held = (ofLimit && trial.lines[0]?.held) || trial.held;
  // These come first, or what the tool holds already would be read as the new rule's doing.
  const changed = trial.lines.filter(
    ({ of, id = "" }) => of === "rule" && differences.some(({ key }) => key === ruleKey(id)),
  );
  return (
    <>
      {changed.length > 0 && (
        <div>
          <h3 className="mb-1 text-xs text-muted">What you changed</h3>
          <Lines label="What you changed" lines={changed} />
        </div>
      )}
      {!ofLimit && <h3 className="-mb-2 text-xs text-muted">The whole tool, with all of its rules and limits</h3>}
      <p className="font-semibold">
        Of {plural(actions, "action")}, it would have held {casesWords(held, "none")}.
      </p>
      {!ofLimit && allowed_but_held.count > 0 && (
        <Notice tone="waiting">
          It would let through {casesWords(allowed_but_held)}, that the gate held at the time.
          <Latest of={allowed_but_held} />
        </Notice>
      )}
      {!ofLimit && not_judged > 0 && (
        <Notice>
          {plural(not_judged, "action")} could not be judged, because a rule needs a time or a value that is masked or
          no longer in the record. The gate sees the real value.
        </Notice>
      )}
      <Lines label="By rule" lines={trial.lines.filter((line) => !changed.includes(line))} />
    </>
  );
}
