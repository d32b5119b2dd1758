import type { ReactNode } from "react";
import { Time } from "@/components/ui/time";

/** A phone has no room for a column of times, so the day goes under another cell. */
export function PhoneDate({ at }: { at: string | null }): ReactNode {
  return (
    at && (
      <span className="block pt-0.5 text-xs text-muted sm:hidden">
        <Time at={at} format="day" />
      </span>
    )
  );
}
