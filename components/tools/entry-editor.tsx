"use client";

import { type ReactNode, useRef, useState } from "react";
import { save, tryOut } from "@/app/(app)/tools/actions";
import type { ActionResult } from "@/app/action";
import { ActionForm, Submit } from "@/components/ui/action-form";
import type { ToolEntry } from "@/lib/domain/catalogue";
import type { Trial } from "@/lib/server/features/catalogue/trial";
import { entryJson, toDraft } from "./entry-draft";
import { EntryFields } from "./entry-fields";
import { TrialReport } from "./trial-report";

interface EntryEditorProps {
  entry: ToolEntry;
  isNew: boolean;
  /** The catalogue's version. */
  version: number;
  mayEdit: boolean;
}

export function EntryEditor({ entry, isNew, version, mayEdit }: EntryEditorProps): ReactNode {
  const [draft, setDraft] = useState(() => toDraft(entry));
  const [opened] = useState({ json: entryJson(draft), version });
  const [tried, setTried] = useState<{ json: string; trial: Trial }>();
  const fields = useRef<HTMLFieldSetElement>(null);
  const json = entryJson(draft);
  // Others' changes to other tools are no conflict. A change to this one is, until the page is loaded again.
  const basedOn = entryJson(toDraft(entry)) === opened.json ? version : opened.version;

  async function submit(form: FormData): Promise<ActionResult> {
    const faulty = fields.current?.querySelector<HTMLInputElement>("input:invalid");
    if (faulty?.reportValidity() === false)
      return { error: "Correct the field that is marked.", code: "invalid_request" };
    if (form.get("intent") === "save") return save({ entry: json, isNew: String(isNew), basedOn });
    const result = await tryOut({ entry: json });
    setTried(result.data && { json, trial: result.data });
    return result;
  }

  return (
    <div className="grid items-start gap-x-10 xl:grid-cols-[minmax(0,42rem)_minmax(20rem,30rem)]">
      <fieldset ref={fields} disabled={!mayEdit} className="min-w-0">
        <EntryFields draft={draft} isNew={isNew} edit={(change) => setDraft({ ...draft, ...change })} />
      </fieldset>
      {mayEdit && (
        <div className="card p-4 xl:sticky xl:top-18 xl:max-h-[calc(100dvh-6rem)] xl:overflow-y-auto">
          <h2 className="font-semibold">Try it, then save</h2>
          <p className="mb-3 text-sm text-muted">
            A trial runs this draft's rules on the tool's latest calls, and changes nothing.
          </p>
          <ActionForm action={submit} className="flex flex-wrap gap-2 whitespace-pre-line">
            <Submit variant="secondary" name="intent" value="try">
              Try on past actions
            </Submit>
            <Submit name="intent" value="save" disabled={!isNew && json === opened.json}>
              {!isNew && json === opened.json ? "No changes to save" : `Save as version ${version + 1}`}
            </Submit>
          </ActionForm>
          <div aria-live="polite">{tried && <TrialReport trial={tried.trial} stale={tried.json !== json} />}</div>
        </div>
      )}
    </div>
  );
}
