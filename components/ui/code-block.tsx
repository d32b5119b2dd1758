import type { ReactNode } from "react";
import { CopyButton } from "./copy";

/** A command, a snippet or JSON, with a button that copies it. Long lines wrap. */
export function CodeBlock({ code, label = "Copy the code" }: { code: string; label?: string }): ReactNode {
  return (
    <div className="flex min-w-0 items-start gap-2 rounded-md bg-sunken py-2.5 pr-2 pl-3 text-left">
      <pre className="min-w-0 flex-1 font-mono text-xs/5 whitespace-pre-wrap wrap-anywhere">{code}</pre>
      <CopyButton text={code} label={label} />
    </div>
  );
}
