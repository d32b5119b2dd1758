"use client";

import { CheckCheck } from "lucide-react";
import { type ReactNode, useState } from "react";
import { markAll, markChosen } from "@/app/w/[workspace]/incidents/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Button } from "@/components/ui/button";
import { Choice, Field, Input, Textarea } from "@/components/ui/field";
import { Table } from "@/components/ui/table";
import type { Mark, Marked } from "@/lib/domain/incidents/model";
import { formatCount, plural } from "@/lib/domain/words";
import { FormDialog, type Seen } from "./work-forms";

const MARKS: Record<Marked, { mark: Mark; label: string; hint?: string }[]> = {
  action: [
    { mark: "corrected", label: "Corrected", hint: "Put right in a way that the record does not show" },
    { mark: "no_harm", label: "No harm", hint: "Nothing needs putting right" },
  ],
  customer: [{ mark: "told", label: "Told" }],
};

export interface MarkRow {
  id: string;
  label: string;
  /** The record itself settles it, so it takes no mark. */
  fixed?: boolean;
  hasMark: boolean;
  cells: ReactNode;
}

interface MarkTableProps extends Seen {
  of: Marked;
  label: string;
  mayMark: boolean;
  headings: ReactNode;
  rows: MarkRow[];
}

/** Rows to tick, with a bar that marks them or takes their marks back. */
export function MarkTable({ id, version, of, label, mayMark, headings, rows }: MarkTableProps): ReactNode {
  const [ticked, setTicked] = useState<string[]>([]);
  const free = rows.filter(({ fixed }) => !fixed);
  const chosen = free.filter((row) => ticked.includes(row.id));
  const tick = (ids: string[], on: boolean): void =>
    setTicked([...ticked.filter((one) => !ids.includes(one)), ...(on ? ids : [])]);
  return (
    <ActionForm action={markChosen} basedOn={version} onSuccess={() => setTicked([])}>
      <input type="hidden" name="id" value={id} />
      <input type="hidden" name="of" value={of} />
      <Table label={label}>
        <thead>
          <tr>
            {mayMark && (
              <th className="w-0 pr-0!">
                <input
                  type="checkbox"
                  aria-label="Select all on this page"
                  className="block size-4"
                  checked={chosen.length > 0 && chosen.length === free.length}
                  onChange={({ target }) =>
                    tick(
                      free.map((row) => row.id),
                      target.checked,
                    )
                  }
                />
              </th>
            )}
            {headings}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={row.id} className="has-checked:bg-accent-soft">
              {mayMark && (
                <td className="pr-0!">
                  {!row.fixed && (
                    <input
                      type="checkbox"
                      name="ids[]"
                      value={row.id}
                      aria-label={`Select ${row.label}`}
                      className="block size-4"
                      checked={ticked.includes(row.id)}
                      onChange={({ target }) => tick([row.id], target.checked)}
                    />
                  )}
                </td>
              )}
              {row.cells}
            </tr>
          ))}
        </tbody>
      </Table>
      {chosen.length > 0 && (
        <div className="sticky bottom-4 z-10 flex animate-appear flex-wrap items-center gap-2 rounded-md border border-line-strong bg-raised p-2 pl-3 shadow-overlay">
          <span className="text-sm font-semibold">{formatCount(chosen.length)} selected</span>
          {/* Enter would press the first button, and so choose a mark by chance. */}
          <Input
            name="note"
            aria-label="Note on these marks"
            placeholder="Note (optional)"
            maxLength={4000}
            autoComplete="off"
            className="min-w-36 flex-1"
            onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
          />
          {MARKS[of].map(({ mark, label: word }) => (
            <Submit
              key={mark}
              name="mark"
              value={mark}
              variant={mark === "no_harm" ? "secondary" : "primary"}
              className=""
            >
              {word}
            </Submit>
          ))}
          {chosen.some(({ hasMark }) => hasMark) && (
            <Submit variant="ghost" className="">
              Take marks back
            </Submit>
          )}
        </div>
      )}
    </ActionForm>
  );
}

interface MarkAllProps extends Seen {
  of: Marked;
  count: number;
  /** What the list is narrowed by. */
  among?: { kind?: string[]; with_finding?: boolean };
}

/** Marks all that are still open, on every page of the list. */
export function MarkAllButton({ of, count, among = {}, ...seen }: MarkAllProps): ReactNode {
  const what = plural(count, of === "action" ? "change" : of);
  const trigger = (
    <Button>
      <CheckCheck aria-hidden />
      Mark all {formatCount(count)}
    </Button>
  );
  const description = `Those of this list that are still ${of === "action" ? "to review" : "to tell"}, on every page. You can take it back from the timeline.`;
  return (
    <FormDialog {...seen} action={markAll} title={`Mark ${what}`} description={description} trigger={trigger}>
      <input type="hidden" name="of" value={of} />
      {among.kind?.map((kind) => (
        <input key={kind} type="hidden" name="kind[]" value={kind} />
      ))}
      {among.with_finding !== undefined && <input type="hidden" name="with_finding" value={`${among.with_finding}`} />}
      <fieldset>
        <legend className="text-sm font-semibold">As</legend>
        {MARKS[of].map(({ mark, label, hint }) => (
          <Choice
            key={mark}
            type="radio"
            name="mark"
            value={mark}
            required
            defaultChecked={of === "customer"}
            label={label}
            hint={hint}
          />
        ))}
      </fieldset>
      <Field label="Note (optional)">
        <Textarea name="note" maxLength={4000} />
      </Field>
      <Submit>Mark {what}</Submit>
    </FormDialog>
  );
}
