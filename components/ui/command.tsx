import type { ReactNode } from "react";
import { CodeBlock } from "./code-block";

/** A command to copy. It names the workspace in view, or it would act on another. */
export function Command({ run, workspace }: { run: string; workspace: string }): ReactNode {
  const where = workspace === "default" ? "" : ` --workspace ${workspace}`;
  return (
    <div className="min-w-0">
      <CodeBlock code={`deedbook ${run}${where}`} label="Copy the command" />
      <p className="mt-1 text-left text-xs text-muted">
        Run it on the server. In a checkout, the command is <code className="font-mono">bin/deedbook</code>.
      </p>
    </div>
  );
}
