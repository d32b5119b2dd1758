"use client";

import { type ReactNode, useState } from "react";
import { type Difference, limitDifferences } from "@/lib/domain/catalogue-changes";
import type { Limit } from "@/lib/domain/limits/schema";
import { describeLimit } from "@/lib/domain/limits/sentences";
import { hasMaximum } from "@/lib/domain/limits/terms";
import { EditorFrame } from "./editor-frame";
import { caughtUp } from "./entry-draft";
import { type LimitChoices, type LimitDraft, LimitFields } from "./limit-fields";
import { freeName, limitName } from "./names";

interface LimitEditorProps extends LimitChoices {
  limit: Limit;
  isNew: boolean;
  /** The catalogue's version. */
  version: number;
  /** The names of the limits in force. */
  taken: string[];
  mayEdit: boolean;
  /** What it has done lately. */
  children?: ReactNode;
}

function toDraft({ max_amount, ...rest }: Limit, seen: string[]): LimitDraft {
  const amounts = Object.entries(max_amount ?? {}).map(([currency, minor]) => ({ currency, minor }));
  return {
    ...rest,
    amounts: amounts.length > 0 ? amounts : (seen.length > 0 ? seen : ["USD"]).map((currency) => ({ currency })),
  };
}

function toLimit({ amounts, ...rest }: LimitDraft): Limit {
  const given = amounts.flatMap(({ currency, minor }) =>
    minor === undefined || currency.length < 3 ? [] : [[currency, minor]],
  );
  return { ...rest, max_amount: given.length > 0 ? Object.fromEntries(given) : undefined };
}

export function LimitEditor({
  limit,
  isNew,
  version,
  taken,
  mayEdit,
  children,
  ...choices
}: LimitEditorProps): ReactNode {
  const { currencies } = choices;
  const [draft, setDraft] = useState(() => toDraft(limit, currencies));
  const [isNamed, setIsNamed] = useState(!isNew);
  const [base, setBase] = useState<{ limit: Limit; meanwhile?: Difference[] }>({ limit });
  const meanwhile = isNew ? [] : limitDifferences(base.limit, limit);
  if (meanwhile.length > 0) {
    setDraft(caughtUp(draft, toDraft(base.limit, currencies), toDraft(limit, currencies)));
    setBase({ limit, meanwhile });
  }

  const shown = isNamed ? draft : { ...draft, id: freeName(limitName(draft), taken) };
  const becomes = toLimit(shown);
  function edit(change: Partial<LimitDraft>): void {
    if (change.id !== undefined) setIsNamed(true);
    setDraft({ ...draft, ...change });
  }
  return (
    <EditorFrame
      edit={{ limit: isNew ? becomes.id : limit.id, becomes, isNew }}
      differences={limitDifferences(isNew ? undefined : limit, becomes)}
      meanwhile={base.meanwhile}
      version={version}
      mayEdit={mayEdit}
    >
      {(problems) => (
        <>
          <div className="card mb-8 px-4 py-3">
            <p className="text-lg wrap-anywhere">
              {isNew && !hasMaximum(becomes)
                ? "Give an amount or a number of actions, and the limit is read back here. With neither, it only keeps totals."
                : describeLimit(becomes)}
            </p>
            {children && <p className="mt-1 text-xs text-muted">{children}</p>}
          </div>
          <LimitFields {...choices} draft={shown} problems={problems} edit={edit} />
        </>
      )}
    </EditorFrame>
  );
}
