import type { ReactNode } from "react";
import { PageHeader } from "@/components/ui/page-header";
import { Tabs } from "@/components/ui/tabs";

const TABS = [
  { href: "/tools", label: "Catalogue" },
  { href: "/tools/limits", label: "Limits" },
  { href: "/tools/coverage", label: "Coverage" },
  { href: "/tools/versions", label: "Versions" },
];

export function ToolsHeader({ children }: { children?: ReactNode }): ReactNode {
  return (
    <>
      <PageHeader title="Tools" description="What each tool does, and who must agree before it runs.">
        {children}
      </PageHeader>
      <Tabs label="Tools" tabs={TABS} />
    </>
  );
}
