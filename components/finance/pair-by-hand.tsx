import type { ReactNode } from "react";
import { pairRow } from "@/app/(app)/finance/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/field";
import type { ProviderRow } from "@/lib/domain/matching/model";
import { formatMoney } from "@/lib/domain/money";

export function PairByHand({ runId, row }: { runId: string; row: ProviderRow }): ReactNode {
  const follows = row.reversal
    ? "The action's refund is reversed."
    : "If the action already has its refund, this one opens a case as a duplicate.";
  const trigger = (
    <Button size="sm" variant="ghost" aria-label={`Choose action for line ${row.line}`} className="whitespace-nowrap">
      Choose action
    </Button>
  );
  return (
    <Dialog
      title={`Pair line ${row.line} with an action`}
      description={`${follows} It goes in the log, and cannot be undone.`}
      trigger={trigger}
    >
      <ActionForm action={pairRow}>
        <input type="hidden" name="id" value={runId} />
        <input type="hidden" name="rowId" value={row.id} />
        <Field label="Action id" hint="Copy it from the action's trace.">
          <Input name="actionId" required autoComplete="off" />
        </Field>
        <Submit>
          Pair {formatMoney(row.amount)} {row.reversal ? "failure" : "refund"}
        </Submit>
      </ActionForm>
    </Dialog>
  );
}
