import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { buttonClass } from "./button";

export function ExportLink({ href }: { href: string }): ReactNode {
  return (
    <a href={href} download className={buttonClass()}>
      <Download aria-hidden />
      Export CSV
    </a>
  );
}
