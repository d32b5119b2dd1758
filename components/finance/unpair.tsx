import type { ReactNode } from "react";
import { previewPairBack, takePairBack } from "@/app/w/[workspace]/finance/actions";
import { ReasonDialog } from "./reason-dialog";

export function Unpair({ runId, rowId, line }: { runId: string; rowId: string; line: number }): ReactNode {
  return (
    <ReasonDialog
      size="sm"
      label="Take back the pair"
      name={`Take back the pair of line ${line}`}
      title={`Take back the pair of line ${line}`}
      description="The row is then no action's, and what it told the log no longer counts. The log keeps both steps."
      verb="Take back the pair"
      action={takePairBack}
      preview={previewPairBack}
      fields={{ id: runId, rowId }}
    />
  );
}
