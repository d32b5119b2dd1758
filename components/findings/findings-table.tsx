"use client";

import { type ReactNode, useState } from "react";
import { closeMany } from "@/app/w/[workspace]/findings/actions";
import { PhoneDate } from "@/components/lists/phone-date";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Link } from "@/components/ui/link";
import { Money } from "@/components/ui/money";
import { Notice } from "@/components/ui/notice";
import { Table } from "@/components/ui/table";
import { Time } from "@/components/ui/time";
import type { FindingStatus, Outcome } from "@/lib/domain/finding-text";
import { plural } from "@/lib/domain/words";
import { links } from "@/lib/links";
import type { Money as Amount } from "@/sdk/src/contract";
import { OutcomeFields } from "./outcome-fields";
import { StatusBadge } from "./status-badge";

export interface FindingLine {
  id: string;
  title: string;
  label: string;
  release: string;
  at: string | null;
  amount: Amount | null;
  status: FindingStatus;
  outcome?: Outcome;
  owner?: string;
}

function reportOf({
  closed,
  forFinance,
  notOpen,
  blocking,
}: Record<"closed" | "forFinance" | "notOpen" | "blocking", number>): string {
  return [
    `Closed ${plural(closed, "finding")}.`,
    forFinance > 0 && `Left ${plural(forFinance, "duplicate")} with an amount, which only finance can close.`,
    blocking > 0 &&
      `Left ${plural(blocking, "unknown outcome")}, whose action stays blocked until someone records whether it happened.`,
    notOpen > 0 && `${plural(notOpen, "was", "were")} no longer open.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function BulkClose({ ids, onClosed }: { ids: string[]; onClosed: (report: string) => void }): ReactNode {
  const what = plural(ids.length, "finding");
  return (
    <div className="card sticky bottom-4 mt-3 flex items-center justify-between gap-3 bg-raised px-3 py-2 text-sm shadow-overlay">
      {what} selected
      <Dialog
        title={`Close ${what}`}
        description="Each gets this outcome and note in the log."
        trigger={<Button variant="primary">Close selected</Button>}
      >
        <ActionForm action={closeMany} onSuccess={(counts) => onClosed(reportOf(counts))}>
          {ids.map((id) => (
            <input key={id} type="hidden" name="ids[]" value={id} />
          ))}
          <OutcomeFields />
          <Submit>Close {what}</Submit>
        </ActionForm>
      </Dialog>
    </div>
  );
}

/** `children` stand in for the table when there are no lines. */
export function FindingsTable({
  lines,
  mayClose,
  children,
}: {
  lines: FindingLine[];
  mayClose: boolean;
  children: ReactNode;
}): ReactNode {
  const [ticked, setTicked] = useState<string[]>([]);
  const [report, setReport] = useState<string>();
  const open = mayClose ? lines.filter(({ status }) => status === "open").map(({ id }) => id) : [];
  const resolved = lines.some(({ status }) => status === "resolved");
  const selected = open.filter((id) => ticked.includes(id));

  const box = (label: string, ids: string[]): ReactNode => (
    <input
      type="checkbox"
      aria-label={label}
      className="block size-4"
      checked={ids.every((id) => selected.includes(id))}
      onChange={({ target }) =>
        setTicked(target.checked ? [...selected, ...ids] : selected.filter((id) => !ids.includes(id)))
      }
    />
  );

  return (
    <>
      {report && (
        <Notice role="status" className="mb-3">
          {report}
        </Notice>
      )}
      {lines.length === 0 ? (
        children
      ) : (
        <Table label="Findings">
          <thead>
            <tr>
              {open.length > 0 && <td className="w-8 border-b pr-0">{box("Select all", open)}</td>}
              <th scope="col">Finding</th>
              <th scope="col" className="max-md:hidden">
                Action
              </th>
              <th scope="col" className="max-xl:hidden">
                Agent version
              </th>
              <th scope="col" className="max-md:hidden">
                Owner
              </th>
              {resolved && <th scope="col">Outcome</th>}
              <th scope="col" className="max-md:hidden">
                When
              </th>
              <th scope="col" className="numeric">
                Amount
              </th>
            </tr>
          </thead>
          <tbody>
            {lines.map(({ id, title, label, release, owner, status, outcome, at, amount }) => (
              <tr key={id} className={selected.includes(id) ? "bg-accent-soft" : undefined}>
                {open.length > 0 && (
                  <td className="pr-0">{status === "open" && box(`Select ${title}: ${label}`, [id])}</td>
                )}
                <th scope="row">
                  <Link href={links.finding(id)} prefetch={false} className="link md:whitespace-nowrap">
                    {title}
                  </Link>
                  <span className="block text-muted wrap-anywhere md:hidden">{label}</span>
                </th>
                <td className="min-w-48 wrap-anywhere max-md:hidden">{label}</td>
                <td className="whitespace-nowrap text-muted max-xl:hidden">{release}</td>
                <td className="whitespace-nowrap max-md:hidden">{owner ?? <span className="text-muted">–</span>}</td>
                {resolved && (
                  <td>
                    <StatusBadge status={status} outcome={outcome} />
                  </td>
                )}
                <td className="text-muted max-md:hidden">
                  <Time at={at} />
                </td>
                <td className="numeric">
                  <Money amount={amount} />
                  <PhoneDate at={at} />
                </td>
              </tr>
            ))}
          </tbody>
        </Table>
      )}
      {selected.length > 0 && (
        <BulkClose
          ids={selected}
          onClosed={(text) => {
            setReport(text);
            setTicked([]);
          }}
        />
      )}
    </>
  );
}
