"use client";

import { type ReactNode, useState } from "react";
import { decideRequest, previewRequestEdit } from "@/app/w/[workspace]/approvals/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Button } from "@/components/ui/button";
import { Field, Input, Select, Textarea } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import type { InputField } from "@/lib/domain/input-fields";
import type { JsonObject } from "@/sdk/src/contract";
import type { Request } from "./decision-bar";

/** The fields that were changed, each as the type that it had. */
function editsIn(form: FormData, fields: InputField[]): JsonObject {
  const edits: JsonObject = {};
  for (const { name, value } of fields) {
    const path = `input.${name}`;
    const typed = String(form.get(path));
    // A browser sends every line end as CRLF.
    const text = typed.replaceAll("\r\n", "\n");
    if (text === String(value).replaceAll("\r\n", "\n")) continue;
    edits[path] =
      typeof value === "string" ? text : JSON.parse(typeof value === "number" ? String(Number(text)) : text);
  }
  return edits;
}

function Control({ field: { name, value }, ...label }: { field: InputField }): ReactNode {
  const common = { name: `input.${name}`, defaultValue: String(value), ...label };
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
  const [draft, setDraft] = useState<Draft>();

  async function preview(form: FormData): ReturnType<typeof previewRequestEdit> {
    const edits = editsIn(form, editable);
    const result = await previewRequestEdit({ id, edits });
    if (result.data) setDraft({ edits, ...result.data });
    return result;
  }

  return (
    <>
      <ActionForm action={preview} hidden={draft !== undefined}>
        {editable.map((field) => (
          <Field key={field.name} label={field.name}>
            <Control field={field} />
          </Field>
        ))}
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
