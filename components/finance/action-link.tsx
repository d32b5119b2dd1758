import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import { links } from "@/lib/links";

export function ActionLink({ id }: { id: string }): ReactNode {
  return (
    <Link
      href={links.action(id)}
      prefetch={false}
      title={id}
      className="link inline-block max-w-52 truncate align-middle font-mono text-xs/6"
    >
      {id}
    </Link>
  );
}
