"use client";

import type { ReactNode } from "react";
import { Input } from "@/components/ui/field";

export function SearchBox(): ReactNode {
  return (
    <form action="/search" className="min-w-0 max-w-lg flex-1">
      <Input name="q" aria-label="Search" placeholder="Search" className="w-full" />
    </form>
  );
}
