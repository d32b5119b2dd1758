import type { ReactNode } from "react";
import { CodeBlock } from "./code-block";

/** A command to copy. It names the workspace in view, or it would act on another. */
export function Command({ run, workspace }: { run: string; workspace: string }): ReactNode {
  const where = workspace === "default" ? "" : ` --workspace ${workspace}`;
  return <CodeBlock code={`npx deedbook ${run}${where}`} label="Copy the command" />;
}
