import type { ReactNode } from "react";
import { save } from "@/app/w/[workspace]/tools/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Choice } from "@/components/ui/field";
import type { Catalogue } from "@/lib/domain/catalogue";
import type { Edit } from "@/lib/domain/catalogue-edits";

interface RemoveDialogProps {
  name: string;
  /** What follows from it. */
  description: string;
  edit: Edit;
  catalogue: Catalogue;
}

export function RemoveDialog({ name, description, edit, catalogue }: RemoveDialogProps): ReactNode {
  return (
    <Dialog title={`Remove ${name}`} description={description} trigger={<Button>Remove</Button>}>
      <ActionForm action={save} basedOn={catalogue.version} className="flex flex-col gap-3 whitespace-pre-line">
        <input type="hidden" name="edit" value={JSON.stringify(edit)} />
        {catalogue.source.tests?.length ? (
          <Choice name="dropsTests" value="true" label="Also remove the catalogue's tests that then fail" />
        ) : null}
        <Submit variant="danger">Remove {name}</Submit>
      </ActionForm>
    </Dialog>
  );
}
