import type { ReactNode } from "react";
import { PageHeader } from "@/components/ui/page-header";
import { Tabs } from "@/components/ui/tabs";

const TABS = [
  { href: "/audit", label: "Activity" },
  { href: "/audit/oversight", label: "Oversight" },
  { href: "/audit/proof", label: "Verify and export" },
  { href: "/audit/erasures", label: "Erasures" },
];

export function AuditHeader(): ReactNode {
  return (
    <>
      <PageHeader
        title="Audit"
        description="Who revealed, exported or changed what, and the proof that the log is whole."
      />
      <Tabs label="Audit" tabs={TABS} />
    </>
  );
}
