import type { ReactNode } from "react";
import { Notice } from "./notice";

export function IgnoredFilters({ problems }: { problems: string[] }): ReactNode {
  if (problems.length === 0) return null;
  return (
    <Notice tone="waiting" title="Part of this address was not understood, and is ignored" className="mb-4">
      {problems.join("; ")}
    </Notice>
  );
}
