import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import { type Paid, withPaidNote } from "@/lib/domain/took-effect";
import { clipped } from "@/lib/domain/words";
import { links } from "@/lib/links";
import type { Subject } from "@/lib/server/features/findings/subject";

/** An action in its own words, leading to its trace. */
export function ActionLink({
  action,
  newTab,
}: {
  action: Pick<Subject, "actionId" | "label"> & Partial<Paid>;
  newTab?: boolean;
}): ReactNode {
  return (
    <Link
      href={links.action(action.actionId)}
      prefetch={false}
      target={newTab ? "_blank" : undefined}
      className="link wrap-anywhere"
    >
      {withPaidNote(clipped(action.label, 140), { amount: action.amount ?? null, paid: action.paid ?? null })}
    </Link>
  );
}
