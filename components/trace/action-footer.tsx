import type { ReactNode } from "react";
import { reopenRequest } from "@/app/w/[workspace]/approvals/actions";
import { ResolveForm } from "@/components/approvals/resolve-form";
import { RevealEvidence } from "@/components/evidence/reveal-evidence";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { ButtonLink } from "@/components/ui/button";
import type { Action } from "@/lib/domain/action";
import { outcomeQuestionOf } from "@/lib/domain/story/outcome-question";
import type { Deed } from "@/lib/domain/story/record";
import { links } from "@/lib/links";
import { type Caller, can } from "@/lib/server/platform/caller";

const canReopen = ({ gated, state, stopped }: Action): boolean =>
  gated && (state === "expired" || (state === "failed" && stopped));

interface ActionProps {
  caller: Caller;
  deed: Deed;
}

/** Beside an action's title: what this reader can do about it. */
export function ActionButtons({ caller, deed: { id, action } }: ActionProps): ReactNode {
  const mayDecide = can(caller, "approvals:decide");
  const waits = action.state === "awaiting_approval";
  return (
    <>
      {action.gated && (waits || (action.state === "approved" && mayDecide)) && (
        <ButtonLink href={links.approval(id)} size="sm" variant={waits && mayDecide ? "primary" : "secondary"}>
          Open the request
        </ButtonLink>
      )}
      {canReopen(action) && can(caller, "actions:reopen") && (
        <ActionForm action={reopenRequest}>
          <Submit name="id" value={id} size="sm" variant="secondary">
            Ask for a fresh decision
          </Submit>
        </ActionForm>
      )}
      {can(caller, "evidence:read") && <RevealEvidence actionId={id} />}
    </>
  );
}

/** Under an action whose outcome is unknown, or rests on a person's word. */
export function ActionFooter({ caller, deed }: ActionProps): ReactNode {
  const question = outcomeQuestionOf(deed);
  if (!question) return null;
  if (can(caller, "actions:resolve")) return <ResolveForm {...question} />;
  if (question.earlier) return null;
  return <p className="text-sm text-muted">An approver or someone in finance can record here whether it happened.</p>;
}
