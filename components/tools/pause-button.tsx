import { Pause, Play } from "lucide-react";
import type { ReactNode } from "react";
import { setPaused } from "@/app/(app)/tools/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Field, Input } from "@/components/ui/field";
import type { EntryName } from "@/lib/domain/catalogue-edits";
import { toolName } from "@/lib/domain/words";

const WORDS = {
  Pause:
    "The gate will deny every call of it, even those already approved. Calls that go around the gate are not stopped.",
  Resume: "New calls will meet its rules again. Those denied while it was paused stay denied.",
};

export function PauseButton({ name, paused, size }: { name: EntryName; paused: boolean; size?: "sm" }): ReactNode {
  const verb = paused ? "Resume" : "Pause";
  const title = `${verb} ${toolName(name)}`;
  return (
    // The key closes the dialog once the change has been made.
    <Dialog
      key={verb}
      title={title}
      description={WORDS[verb]}
      trigger={
        <Button size={size} aria-label={title}>
          {paused ? <Play aria-hidden /> : <Pause aria-hidden />} {verb}
        </Button>
      }
    >
      <ActionForm action={setPaused}>
        <input type="hidden" name="tool" value={name.tool} />
        <input type="hidden" name="operation" value={name.operation} />
        <input type="hidden" name="paused" value={String(!paused)} />
        <Field label="Reason, for the log">
          <Input name="reason" required={!paused} autoComplete="off" />
        </Field>
        <Submit variant={paused ? "primary" : "danger"}>{title}</Submit>
      </ActionForm>
    </Dialog>
  );
}
