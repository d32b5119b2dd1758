"use client";

import { type ReactNode, useState } from "react";
import type { ActionResult } from "@/app/action";
import { pairRow, previewPairRow } from "@/app/w/[workspace]/finance/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Fact, Facts } from "@/components/ui/facts";
import { Field, Input } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { StateBadge } from "@/components/ui/state-badge";
import { Time } from "@/components/ui/time";
import { sameMoney } from "@/lib/domain/action";
import type { ProviderRow } from "@/lib/domain/matching/model";
import { formatMoney } from "@/lib/domain/money";
import type { PairPreview } from "@/lib/server/features/finance/pairs";
import { ConsequenceOf } from "./consequence";

function Preview({ row, preview }: { row: ProviderRow; preview: PairPreview }): ReactNode {
  const { action } = preview;
  return (
    <div role="status" className="flex flex-col gap-3">
      <Facts>
        <Fact label="The action">{action?.label}</Fact>
        <Fact label="Its state">{action && <StateBadge state={action.state} />}</Fact>
        <Fact label="Its time">{action?.at && <Time at={action.at} />}</Fact>
        <Fact label="The row's time">
          <Time at={new Date(row.at)} />
        </Fact>
      </Facts>
      {action?.amount && !sameMoney(action.amount, row.amount) && (
        <Notice tone="waiting">
          The action is for {formatMoney(action.amount)}, and the row for {formatMoney(row.amount)}.
        </Notice>
      )}
      <ConsequenceOf consequence={preview} />
    </div>
  );
}

/** The first submission shows what the pair would do, and the second makes it. */
export function PairByHand({ runId, row }: { runId: string; row: ProviderRow }): ReactNode {
  const [open, setOpen] = useState(false);
  const [preview, setPreview] = useState<PairPreview>();

  async function send(form: FormData): Promise<ActionResult> {
    if (!preview) {
      const result = await previewPairRow(form);
      setPreview(result.data);
      return result;
    }
    form.set("basedOn", preview.version);
    const result = await pairRow(form);
    // Only an answer spends the preview. After a lost connection, the same press tries again.
    setPreview(undefined);
    if (result.error === undefined) setOpen(false);
    return result;
  }

  const trigger = (
    <Button size="sm" variant="ghost" aria-label={`Choose action for line ${row.line}`} className="whitespace-nowrap">
      Choose action
    </Button>
  );
  const what = `${formatMoney(row.amount)} ${row.reversal ? "failure" : "refund"}`;
  return (
    <Dialog
      title={`Pair line ${row.line} with an action`}
      description={`Name the refund that this ${what} belongs to. You see what would change first.`}
      trigger={trigger}
      open={open}
      onOpenChange={(opening) => {
        setOpen(opening);
        setPreview(undefined);
      }}
    >
      <ActionForm action={send} onChange={() => setPreview(undefined)}>
        <input type="hidden" name="id" value={runId} />
        <input type="hidden" name="rowId" value={row.id} />
        <Field label="Action id" hint="Copy it from the action's trace.">
          <Input name="actionId" required autoComplete="off" />
        </Field>
        {preview && <Preview row={row} preview={preview} />}
        <Submit>{preview ? `Pair ${what}` : "Show what would change"}</Submit>
      </ActionForm>
    </Dialog>
  );
}
