"use client";

import { Check, Copy, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { buttonClass } from "./button";

const ICONS = { idle: Copy, copied: Check, failed: X };
const SAID = { idle: "", copied: "Copied", failed: "The browser did not allow copying" };

interface CopyButtonProps {
  text: string;
  /** What it says to a screen reader, when it has no children. */
  label?: string;
  children?: ReactNode;
}

/** Copies `text`. An icon alone, or a small button when it has children. */
export function CopyButton({ text, label = "Copy", children }: CopyButtonProps): ReactNode {
  const [status, setStatus] = useState<keyof typeof ICONS>("idle");
  const Icon = ICONS[status];

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setStatus("copied");
    } catch {
      setStatus("failed");
    }
    setTimeout(() => setStatus("idle"), 1500);
  }

  return (
    <button
      type="button"
      onClick={copy}
      aria-label={children ? undefined : label}
      title={SAID[status] || undefined}
      className={
        children
          ? buttonClass({ size: "sm", className: "relative" })
          : "relative -my-0.5 inline-grid size-6 shrink-0 place-items-center rounded-sm text-muted hover:bg-sunken hover:text-ink print:hidden"
      }
    >
      <Icon aria-hidden className="size-3" />
      {children}
      <span aria-live="polite" className="sr-only">
        {SAID[status]}
      </span>
    </button>
  );
}

/** An id or a hash: shortened on screen past `length` characters, copied and printed in full. */
export function CopyId({ id, length = 28 }: { id: string; length?: number }): ReactNode {
  return (
    <span className="inline-flex max-w-full items-center align-bottom">
      <span
        title={id}
        style={{ "--length": `${length + 0.1}ch` } as object}
        className="max-w-(--length) truncate font-mono text-xs print:max-w-none print:whitespace-normal print:wrap-anywhere"
      >
        {id}
      </span>
      <CopyButton text={id} label={`Copy ${id}`} />
    </span>
  );
}
