"use client";

import { Printer } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Logo } from "@/components/ui/logo";
import { Time } from "@/components/ui/time";

export function PrintButton(): ReactNode {
  return (
    <Button size="sm" onClick={() => window.print()}>
      <Printer aria-hidden />
      Print report
    </Button>
  );
}

/** What a printed trace says of itself, since paper has no shell. */
export function PrintHeading({ workspace, reader, at }: { workspace: string; reader: string; at: string }): ReactNode {
  return (
    <div className="mb-6 hidden items-start justify-between border-b pb-3 print:flex">
      <Logo />
      <p className="text-right text-xs text-muted">
        Record of a trace in the workspace {workspace}, with personal data masked
        <br />
        Read by {reader} on <Time at={at} format="full" />
      </p>
    </div>
  );
}
