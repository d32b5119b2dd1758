"use client";

import { Printer } from "lucide-react";
import type { ReactNode } from "react";
import { Button, type ButtonLook } from "@/components/ui/button";
import { Logo } from "@/components/ui/logo";
import { Time } from "@/components/ui/time";

export function PrintButton({ size = "sm" }: Pick<ButtonLook, "size">): ReactNode {
  return (
    <Button size={size} onClick={() => window.print()}>
      <Printer aria-hidden />
      Print report
    </Button>
  );
}

interface PrintHeadingProps {
  /** What the paper is. */
  of?: string;
  workspace: string;
  reader: string;
  at: string;
}

/** What a printed page says of itself, since paper has no shell. */
export function PrintHeading({ of = "Record of a trace", workspace, reader, at }: PrintHeadingProps): ReactNode {
  return (
    <div className="mb-6 hidden items-start justify-between border-b pb-3 print:flex">
      <Logo />
      <p className="text-right text-xs text-muted">
        {of} in the workspace {workspace}, with personal data masked
        <br />
        Read by {reader} on <Time at={at} format="full" />
      </p>
    </div>
  );
}
