"use client";

import { type ReactNode, useEffect, useState } from "react";
import type { ToolEntry } from "@/lib/domain/catalogue";
import { type Difference, entryDifferences } from "@/lib/domain/catalogue-changes";
import { vocabularyOf } from "@/lib/domain/rule-sentences";
import type { Seen } from "@/lib/domain/seen-fields";
import { toolName } from "@/lib/domain/words";
import type { RecentActivity } from "@/lib/server/features/catalogue/activity";
import { ActivityLine } from "./activity-line";
import { EditorFrame } from "./editor-frame";
import { type Draft, draftCaughtUp, toDraft, toEntry } from "./entry-draft";
import { EntryFields } from "./entry-fields";
import { choicesFor, factsFor } from "./field-choices";
import { RuleRows } from "./rule-rows";

interface EntryEditorProps {
  entry: ToolEntry;
  isNew: boolean;
  isFaulty: boolean;
  /** The catalogue's version. */
  version: number;
  mayEdit: boolean;
  seen: Seen;
  /** The ids of the limits that cover it. */
  limits: string[];
  groups: string[];
  currencies: string[];
  activity: Promise<RecentActivity>;
}

export function EntryEditor({
  entry,
  isNew,
  seen,
  limits,
  groups,
  currencies,
  activity,
  ...frame
}: EntryEditorProps): ReactNode {
  const [draft, setDraft] = useState(() => toDraft(entry));
  const [base, setBase] = useState<{ entry: ToolEntry; meanwhile?: Difference[] }>({ entry });
  const [zone, setZone] = useState("UTC");
  useEffect(() => setZone(Intl.DateTimeFormat().resolvedOptions().timeZone), []);

  const meanwhile = isNew ? [] : entryDifferences(base.entry, entry, currencies);
  if (meanwhile.length > 0) {
    setDraft(draftCaughtUp(draft, toDraft(base.entry), toDraft(entry)));
    setBase({ entry, meanwhile });
  }

  const edit = (change: Partial<Draft>): void => setDraft({ ...draft, ...change });
  const edited = toEntry(draft, base.entry);
  const name = { tool: edited.tool ?? "", operation: edited.operation };
  return (
    <EditorFrame
      {...frame}
      edit={{ tool: name, entry: edited, isNew }}
      differences={entryDifferences(isNew ? undefined : toEntry(toDraft(entry), entry), edited, currencies)}
      meanwhile={base.meanwhile}
    >
      {(problems) => (
        <EntryFields draft={draft} isNew={isNew} problems={problems} edit={edit}>
          <RuleRows
            rows={draft.rules}
            problems={problems}
            mayEdit={frame.mayEdit}
            choices={choicesFor(draft, seen, limits, zone)}
            vocabulary={vocabularyOf(edited, currencies)}
            groups={groups}
            activityOf={(id) =>
              !isNew &&
              entry.rules?.some((rule) => rule.id === id) && (
                <>
                  {" · "}
                  <ActivityLine activity={activity} id={id} tool={toolName(entry)} />
                </>
              )
            }
            onChange={(rules) => edit({ rules, facts: factsFor(draft, rules, seen) })}
          />
        </EntryFields>
      )}
    </EditorFrame>
  );
}
