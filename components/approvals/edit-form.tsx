"use client";

import { type ReactNode, useState } from "react";
import { decideRequest, previewRequestEdit } from "@/app/w/[workspace]/approvals/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Button } from "@/components/ui/button";
import { Disclosure } from "@/components/ui/disclosure";
import { Field, Input, Select, Textarea } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { formatMoney, toMajor } from "@/lib/domain/money";
import { type MoneyUnit, moneyIn, valueFor } from "@/lib/domain/money-fields";
import { plural } from "@/lib/domain/words";
import type { Json, JsonObject } from "@/sdk/src/contract";
import type { Request } from "./decision-bar";

export interface EditableField {
  name: string;
  value: Json;
  /** It holds money, which is typed as people write it. */
  unit?: MoneyUnit;
  /** It lies in a long list. */
  folded: boolean;
}

/** A field's value as its control shows it. */
function shownAs({ value, unit }: EditableField): string {
  const money = unit && moneyIn(value, unit);
  return money ? toMajor(money) : String(value);
}

/** The fields that were changed, each as the type that it had, or what is wrong with one. */
function editsIn(form: FormData, fields: EditableField[]): { edits: JsonObject } | { error: string } {
  const edits: JsonObject = {};
  for (const field of fields) {
    const { name, value, unit } = field;
    const path = `input.${name}`;
    // A browser sends every line end as CRLF.
    const text = String(form.get(path)).replaceAll("\r\n", "\n");
    if (text === shownAs(field).replaceAll("\r\n", "\n")) continue;
    if (unit) {
      const amount = valueFor(text, unit, value);
      const example = toMajor({ minor: 2550, currency: unit.currency });
      if (amount === undefined) return { error: `Give ${name} in ${unit.currency}, such as ${example}.` };
      edits[path] = amount;
    } else if (typeof value === "string") edits[path] = text;
    else edits[path] = typeof value === "number" ? Number(text) : text === "true";
  }
  return { edits };
}

function Control({ field }: { field: EditableField }): ReactNode {
  const { name, value, unit } = field;
  const common = { name: `input.${name}`, defaultValue: shownAs(field) };
  if (unit) return <Input inputMode="decimal" autoComplete="off" required {...common} />;
  if (typeof value === "number") return <Input type="number" step="any" required {...common} />;
  if (typeof value === "string")
    return value.length > 60 || value.includes("\n") ? <Textarea {...common} /> : <Input {...common} />;
  return (
    <Select {...common}>
      <option>true</option>
      <option>false</option>
    </Select>
  );
}

function Controls({ fields }: { fields: EditableField[] }): ReactNode {
  return fields.map((field) => {
    const { name, value, unit } = field;
    const asked = unit && moneyIn(value, unit);
    return (
      <Field
        key={name}
        label={unit ? `${name}, in ${unit.currency}` : name}
        hint={asked && `The agent asked for ${formatMoney(asked)}.`}
        className="wrap-anywhere"
      >
        <Control field={field} />
      </Field>
    );
  });
}

interface Draft {
  edits: JsonObject;
  consequence: string;
  deniedBecause?: string;
  /** Where it takes each total past its limit. */
  passes: string[];
  lifts: string[];
}

/** Two steps: the server renders what the edit comes to, and only then can it be approved. */
export function EditForm({
  request,
  onDone,
}: {
  request: Request;
  onDone(said: string, next?: string): void;
}): ReactNode {
  const { id, inputHash, twinIds, editable } = request;
  const folded = editable.filter((field) => field.folded);
  const [draft, setDraft] = useState<Draft>();

  async function preview(form: FormData): ReturnType<typeof previewRequestEdit> {
    const read = editsIn(form, editable);
    if ("error" in read) return { ...read, code: "invalid_request" };
    const { edits } = read;
    const result = await previewRequestEdit({ id, edits });
    if (result.data) setDraft({ edits, ...result.data });
    return result;
  }

  return (
    <>
      <ActionForm action={preview} hidden={draft !== undefined}>
        <Controls fields={editable.filter((field) => !field.folded)} />
        {folded.length > 0 && (
          <Disclosure summary={`${plural(folded.length, "field")} in long lists`}>
            <div className="flex flex-col gap-3">
              <Controls fields={folded} />
            </div>
          </Disclosure>
        )}
        <Submit size="lg">Review the edit</Submit>
      </ActionForm>
      {draft && (
        <ActionForm
          action={() =>
            decideRequest({
              id,
              decision: "approved",
              input_hash: inputHash,
              seen: twinIds,
              seen_limits: draft.lifts,
              edits: draft.edits,
            })
          }
          onSuccess={(successor) =>
            successor.state === "approved"
              ? onDone(`Edited and approved: ${draft.consequence}`)
              : onDone("The edit is a new request, which is not yet approved.", successor.id)
          }
        >
          <div>
            <p className="caption">This will run instead</p>
            <p className="text-lg font-semibold wrap-anywhere">{draft.consequence}</p>
          </div>
          {draft.deniedBecause && <Notice tone="danger">The policy would deny this edit. {draft.deniedBecause}</Notice>}
          {!draft.deniedBecause && draft.passes.length > 0 && (
            <Notice tone="waiting" title="Approving lifts a limit, for this action alone">
              {draft.passes.join(" ")}
            </Notice>
          )}
          <div className="flex gap-2">
            {!draft.deniedBecause && (
              <Submit size="lg" autoFocus>
                Approve the edit
              </Submit>
            )}
            <Button size="lg" onClick={() => setDraft(undefined)}>
              Back
            </Button>
          </div>
        </ActionForm>
      )}
    </>
  );
}
