import Link from "next/link";
import type { ReactNode } from "react";
import { Notice } from "@/components/ui/notice";

export function Truncated({ what, href }: { what: string; href: string }): ReactNode {
  return (
    <Notice tone="waiting" className="mb-6">
      This {what} is too long for one page, so its earliest part is left out, here and in the sentences.{" "}
      <Link href={href} className="link">
        List all of its actions
      </Link>
    </Notice>
  );
}
