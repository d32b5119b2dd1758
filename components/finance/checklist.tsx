import { CircleCheck, CircleDashed } from "lucide-react";
import type { ReactNode } from "react";
import { signOff } from "@/app/w/[workspace]/finance/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Choice, Field, Textarea } from "@/components/ui/field";
import { Link } from "@/components/ui/link";
import { monthName } from "@/lib/domain/ledger/months";
import type { MonthSeal } from "@/lib/domain/ledger/seal";
import { listed, plural } from "@/lib/domain/words";
import { links } from "@/lib/links";
import { type Carried, type Checklist, toCarry } from "@/lib/server/features/finance/close";
import { financeLinks } from "./links";
import { LooseEnds } from "./loose-ends";
import { formatDays } from "./run-list";

/** What a signer lets stand, in words. */
export const wordCarried = ({ without_statement, unknowns, cases }: MonthSeal["carried"]): Record<Carried, string> => ({
  without_statement: `${listed(without_statement.map(({ account, refunds }) => `${plural(refunds, "refund")} of the account “${account}”`))} with no statement`,
  unknowns: `${plural(unknowns, "payment")} whose outcome is unknown`,
  cases: plural(cases, "open case"),
});

function Item({ title, isDone, children }: { title: string; isDone: boolean; children: ReactNode }): ReactNode {
  const Icon = isDone ? CircleCheck : CircleDashed;
  return (
    <li className="flex gap-3 p-4">
      <Icon aria-hidden className={`mt-0.5 size-4 shrink-0 ${isDone ? "text-verified" : "text-waiting"}`} />
      <div className="min-w-0 flex-1 text-sm">
        <h3 className="font-semibold">
          {title} <span className="font-normal text-muted">· {isDone ? "done" : "to do"}</span>
        </h3>
        {children}
      </div>
    </li>
  );
}

const runLink = ({ run }: Checklist["runs"][number]): ReactNode => (
  <Link href={financeLinks.run(run.id)} prefetch={false} className="link">
    {run.account}, {formatDays(run.fromDay, run.toDay)}, {run.timeZone}
  </Link>
);

export function ChecklistItems({ list, canWork }: { list: Checklist; canWork: boolean }): ReactNode {
  const { books, runs, open } = list;
  const words = wordCarried(open);
  const untidy = runs.filter(({ unexplained }) => unexplained.length > 0);
  const unknowns = links.actions({
    state: ["started", "pending", "unknown"],
    to: new Date(books.span.end).toISOString(),
  });
  return (
    <ol className="card divide-y" aria-label="Checklist">
      <Item title="Statements applied" isDone={open.without_statement.length === 0}>
        {runs.map((one) => (
          <p key={one.run.id}>{runLink(one)}</p>
        ))}
        {open.without_statement.length > 0 && (
          <p>
            There {open.without_statement.length === 1 && open.without_statement[0]?.refunds === 1 ? "is" : "are"}{" "}
            {words.without_statement}.{" "}
            <Link href="/finance" className="link">
              Upload one
            </Link>
            .
          </p>
        )}
        {runs.length + open.without_statement.length === 0 && <p className="text-muted">The month has no refunds.</p>}
      </Item>
      <Item title="Rows explained" isDone={untidy.length === 0}>
        {untidy.length === 0 && <p className="text-muted">Every line is matched, is a case, or has a note.</p>}
        {untidy.map((one) => (
          <div key={one.run.id} className="mt-2">
            {runLink(one)}
            <LooseEnds runId={one.run.id} ends={one.unexplained} canWork={canWork} />
          </div>
        ))}
      </Item>
      <Item title="Unknowns settled" isDone={open.unknowns === 0}>
        {open.unknowns > 0 ? (
          <Link href={unknowns} className="link">
            {words.unknowns}
          </Link>
        ) : (
          <p className="text-muted">Every payment up to the month's end is known to have been made, or not.</p>
        )}
      </Item>
      <Item title="Cases closed" isDone={open.cases === 0}>
        {open.cases > 0 ? (
          <Link href="/finance/cases" className="link">
            {words.cases}
          </Link>
        ) : (
          <p className="text-muted">No case of this month or an earlier one is open.</p>
        )}
      </Item>
    </ol>
  );
}

export function SignOffForm({ list }: { list: Checklist }): ReactNode {
  const { books, runs, open, version } = list;
  const { month, zone, closings } = books;
  const carried = toCarry(list);
  const isBlocked = runs.some(({ unexplained }) => unexplained.length > 0);
  return (
    <ActionForm action={signOff} basedOn={version} className="card flex flex-col gap-3 p-4 text-sm">
      <input type="hidden" name="id" value={month} />
      <input type="hidden" name="timeZone" value={zone.name} />
      <p>
        Signing seals the month's figures in the log. What is learned later shows as an adjustment in the next open
        month.
        {closings.seals.length === 0 &&
          ` This first close also fixes all earlier months, and ${zone.name} as the books' time zone.`}
      </p>
      {carried.map((name) => (
        <Choice key={name} name="carry[]" value={name} required label={`Carry ${wordCarried(open)[name]}`} />
      ))}
      <Field label="Note" hint={carried.length > 0 ? "Say why these may stand." : "Optional"}>
        <Textarea name="note" required={carried.length > 0} />
      </Field>
      <Submit disabled={isBlocked}>Sign off {monthName(month)}</Submit>
      {isBlocked && <p className="text-muted">Pair or explain the statements' lines first.</p>}
    </ActionForm>
  );
}
