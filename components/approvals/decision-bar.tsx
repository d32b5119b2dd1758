"use client";

import { type ReactNode, use, useState } from "react";
import { decideRequest } from "@/app/w/[workspace]/approvals/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/field";
import { Kbd } from "@/components/ui/kbd";
import { Notice } from "@/components/ui/notice";
import { useKeys } from "@/components/ui/use-keys";
import { clipped, plural } from "@/lib/domain/words";
import { DenialForm } from "./denial-form";
import { type EditableField, EditForm } from "./edit-form";
import { InboxContext } from "./inbox";

export interface Request {
  id: string;
  inputHash: string;
  consequence: string;
  /** Such as "$48.00 refund". */
  noun: string;
  twinIds: string[];
  /** The limits and pauses that the card shows as holding it. */
  lifts: string[];
  /** What will keep it from running even if it is approved. */
  blockedBy?: string;
  /** It is approved and has not begun, so a denial stops it. */
  isApproved: boolean;
  /** Why this person can only deny. */
  cannotApprove?: string;
  editable: EditableField[];
}

type Choice = "approve" | "deny" | "edit";

/** The buttons, each of which opens a confirmation: no single key or tap decides. */
export function DecisionBar({ request, children }: { request: Request; children: ReactNode }): ReactNode {
  const { id, inputHash, noun, twinIds, lifts, cannotApprove, isApproved, blockedBy } = request;
  const consequence = clipped(request.consequence, 200);
  const refuse = isApproved ? "Stop" : "Deny";
  const mayEdit = !cannotApprove && request.editable.length > 0;
  const { moveOn, moving } = use(InboxContext);
  const [choice, setChoice] = useState<Choice>();
  const choose = (next: Choice) => (): void => setChoice(moving ? undefined : next);
  useKeys({
    a: cannotApprove ? undefined : choose("approve"),
    r: choose("deny"),
    e: mayEdit ? choose("edit") : undefined,
  });

  const dialog = (name: Choice) => ({
    open: choice === name,
    onOpenChange: () => setChoice(undefined),
    description: consequence,
  });
  function done(said: string, next?: string): void {
    setChoice(undefined);
    moveOn(said, next);
  }
  const bound = (decision: string): ReactNode => (
    <>
      <input type="hidden" name="id" value={id} />
      <input type="hidden" name="input_hash" value={inputHash} />
      <input type="hidden" name="decision" value={decision} />
      {lifts.map((hold) => (
        <input key={hold} type="hidden" name="seen_limits[]" value={hold} />
      ))}
      {twinIds.map((twin) => (
        <input key={twin} type="hidden" name="seen[]" value={twin} />
      ))}
    </>
  );

  return (
    <div className="flex flex-wrap gap-2">
      {cannotApprove ? (
        <p className="flex-1 self-center text-sm max-sm:basis-full">{cannotApprove}</p>
      ) : (
        <Button
          variant={blockedBy ? "secondary" : "primary"}
          size="lg"
          className="max-sm:flex-1"
          onClick={choose("approve")}
        >
          Approve <Kbd>a</Kbd>
        </Button>
      )}
      {children}
      <Button variant="danger" size="lg" className="max-sm:flex-1" onClick={choose("deny")}>
        {refuse} <Kbd>r</Kbd>
      </Button>
      {mayEdit && (
        <Button size="lg" className="sm:ml-auto" onClick={choose("edit")}>
          Edit <Kbd>e</Kbd>
        </Button>
      )}

      <Dialog title={`Approve this ${noun}?`} {...dialog("approve")}>
        <ActionForm
          action={decideRequest}
          onSuccess={({ missing }) =>
            done(
              `${missing > 0 ? `You approved, and it needs ${plural(missing, "more approval")}` : "Approved"}: ${consequence}`,
            )
          }
        >
          {bound("approved")}
          {twinIds.length > 0 && (
            <Notice tone="waiting">
              An action just like it may already have taken effect. Approving lets both stand.
            </Notice>
          )}
          {blockedBy && <Notice tone="danger">{blockedBy}</Notice>}
          {lifts.length > 0 && (
            <Notice tone="waiting">A limit or a pause holds it. Approving lifts that for this action alone.</Notice>
          )}
          <Field label="Note (optional)" hint="It goes in the log.">
            <Input name="reason" maxLength={4000} autoComplete="off" />
          </Field>
          <Submit size="lg">Approve {noun}</Submit>
        </ActionForm>
      </Dialog>

      <Dialog title={`${refuse} this ${noun}?`} {...dialog("deny")}>
        <DenialForm
          action={decideRequest}
          onSuccess={() => done(`Denied: ${consequence}`)}
          verb={`${refuse} ${noun}`}
          category={twinIds.length > 0 ? "duplicate" : undefined}
        >
          {bound("denied")}
        </DenialForm>
      </Dialog>

      <Dialog title="Edit and approve" {...dialog("edit")}>
        <EditForm request={request} onDone={done} />
      </Dialog>
    </div>
  );
}
