import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { buttonClass } from "./button";
import { Anchor } from "./link";

export function ExportLink({ href }: { href: string }): ReactNode {
  return (
    <Anchor href={href} download className={buttonClass()}>
      <Download aria-hidden />
      Export CSV
    </Anchor>
  );
}
