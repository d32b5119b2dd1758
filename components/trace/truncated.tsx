import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { actionCountOf, type Dossier } from "@/lib/domain/story/record";
import { formatCount, plural } from "@/lib/domain/words";

export function Truncated({ what, dossier, href }: { what: string; dossier: Dossier; href: string }): ReactNode {
  const [shown, total] = [dossier.deeds.length, actionCountOf(dossier)];
  return (
    <Notice tone="waiting" className="mb-6">
      This {what} is too long for one page.{" "}
      {shown < total
        ? `It shows ${formatCount(shown)} of its ${plural(total, "action")}: those with a finding, and the latest.`
        : "Its earliest messages or findings are left out."}{" "}
      <Link href={href} className="link">
        List all of its actions
      </Link>
    </Notice>
  );
}
