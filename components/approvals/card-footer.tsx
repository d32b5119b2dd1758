import type { ReactNode } from "react";
import { reopenRequest, withdrawApproval } from "@/app/w/[workspace]/approvals/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Link } from "@/components/ui/link";
import { formatMoney } from "@/lib/domain/money";
import { plural, spaced } from "@/lib/domain/words";
import { links } from "@/lib/links";
import type { Card } from "@/lib/server/features/approvals/card";
import { DecisionBar, type Request } from "./decision-bar";
import { unitIn } from "./payload";

function whyNoApproval({ action: { state, approvals }, hasApproved, cannotApprove }: Card): string | undefined {
  if (state === "approved") return "It is approved, and has not begun.";
  if (hasApproved)
    return `You have approved this. It needs ${plural(approvals.needed - approvals.given, "more approval")}.`;
  return cannotApprove;
}

function blockerOf({ holds: { totals, pauses } }: Card): string | undefined {
  if (totals.some(({ decision, shadow }) => decision === "denied" && !shadow))
    return "It is now past a limit that no approval lifts, so the gate will deny it when it begins.";
  return pauses.some(({ denies }) => denies) ? "It is paused, so it will not run until someone resumes." : undefined;
}

function requestOf(card: Card): Request {
  const { action } = card;
  const amount = card.expectsAmount && action.amount ? `${formatMoney(action.amount)} ` : "";
  const cannotApprove = whyNoApproval(card);
  return {
    id: action.action_id,
    inputHash: action.input_hash ?? "",
    consequence: action.consequence ?? card.tool,
    noun: amount + spaced(action.kind ?? "call"),
    lifts: card.holds.lifts,
    blockedBy: blockerOf(card),
    isApproved: action.state === "approved",
    cannotApprove,
    twinIds: card.twins.map((twin) => twin.id),
    editable: card.fields.flatMap(({ name, value, list, editable }) =>
      editable && !cannotApprove ? { name, value, unit: unitIn(card, name), folded: list !== undefined } : [],
    ),
  };
}

/** What this person can do about the request, or why they can do nothing. */
export function CardFooter({ card }: { card: Card }): ReactNode {
  const { action, cannotDecide, canWithdraw, canReopen } = card;
  const undo = (canWithdraw || canReopen) && (
    <ActionForm action={canWithdraw ? withdrawApproval : reopenRequest}>
      <input type="hidden" name="id" value={action.action_id} />
      <Submit variant="secondary" size="lg">
        {canWithdraw ? "Withdraw my approval" : "Ask again"}
      </Submit>
    </ActionForm>
  );
  if (!cannotDecide) return <DecisionBar request={requestOf(card)}>{undo}</DecisionBar>;
  return (
    <div className="flex flex-wrap items-center justify-between gap-3 text-sm">
      <p>
        {cannotDecide}{" "}
        {action.successor_id && (
          <Link href={links.approval(action.successor_id)} className="link">
            Open the newer one
          </Link>
        )}
      </p>
      {undo}
    </div>
  );
}
