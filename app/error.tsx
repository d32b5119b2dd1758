"use client";

import type { ComponentProps, ReactNode } from "react";
import { Failure } from "@/components/shell/failure";

export default function ErrorPage(props: ComponentProps<typeof Failure>): ReactNode {
  return (
    <main className="mx-auto max-w-xl px-4 py-24">
      <Failure {...props} />
    </main>
  );
}
