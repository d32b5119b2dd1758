import type { ReactNode } from "react";
import { addNote, assign, refer } from "@/app/w/[workspace]/findings/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Field, Select, Textarea } from "@/components/ui/field";
import type { FindingView } from "@/lib/server/features/findings/list";
import { NO_OWNER } from "@/lib/server/features/findings/work";

const IdField = ({ id }: { id: string }): ReactNode => <input type="hidden" name="id" value={id} />;

export function ReferButton({ id }: { id: string }): ReactNode {
  return (
    <Dialog
      title="Send to finance"
      description="It will be listed among finance's cases."
      trigger={<Button>Send to finance</Button>}
    >
      <ActionForm action={refer}>
        <IdField id={id} />
        <Field label="What should they look at?">
          <Textarea name="note" />
        </Field>
        <Submit>Send it</Submit>
      </ActionForm>
    </Dialog>
  );
}

export function OwnerForm({
  finding: { id, ownerId },
  owners,
}: {
  finding: FindingView;
  owners: { id: string; name: string }[];
}): ReactNode {
  return (
    <ActionForm action={assign} basedOn={ownerId ?? NO_OWNER} className="flex flex-wrap items-end gap-2">
      <IdField id={id} />
      <Field label="Owner" className="flex-1">
        <Select key={ownerId} name="owner" defaultValue={ownerId ?? ""}>
          <option value="">Nobody</option>
          {owners.map((owner) => (
            <option key={owner.id} value={owner.id}>
              {owner.name}
            </option>
          ))}
        </Select>
      </Field>
      <Submit variant="secondary" className="self-end">
        Assign
      </Submit>
    </ActionForm>
  );
}

export function NoteForm({ id }: { id: string }): ReactNode {
  return (
    <ActionForm action={addNote} resetOnSuccess className="flex flex-col gap-2">
      <IdField id={id} />
      <Field label="Add a note">
        <Textarea name="note" rows={2} required />
      </Field>
      <Submit variant="secondary">Add the note</Submit>
    </ActionForm>
  );
}
