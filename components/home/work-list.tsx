import type { ReactNode } from "react";
import { Money } from "@/components/ui/money";
import { clipped, listed } from "@/lib/domain/words";
import { links } from "@/lib/links";
import type { WorkItem } from "@/lib/server/features/home/home";
import { LinkRow, LinkRows } from "./link-row";

/** One row an action. It opens the worst of its findings, which lists the others. */
export function WorkList({ items }: { items: WorkItem[] }): ReactNode {
  return (
    <LinkRows>
      {items.map(([{ id, title, about, amount }, ...others]) => (
        <LinkRow key={id} href={links.finding(id)}>
          <span className="flex items-baseline justify-between gap-3">
            <strong>{title}</strong> {amount && <Money amount={amount} />}
          </span>{" "}
          <span className="block text-muted">{clipped(about, 90)}</span>{" "}
          {others.length > 0 && (
            <span className="block text-xs/5 text-muted">
              Also {listed(others.map((other) => other.title.toLowerCase()))}
            </span>
          )}
        </LinkRow>
      ))}
    </LinkRows>
  );
}
