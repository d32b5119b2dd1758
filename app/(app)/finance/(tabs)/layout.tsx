import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { PageHeader } from "@/components/ui/page-header";
import { Tabs } from "@/components/ui/tabs";
import { CASES } from "@/lib/server/features/finance/cases";
import { countFindings } from "@/lib/server/features/findings/list";

export default async function FinanceLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const caller = await currentCaller("finance:read");
  const [open] = await countFindings(caller, { ...CASES, status: "open" });
  const tabs = [
    { href: "/finance", label: "Statements" },
    { href: "/finance/cases", label: "Cases", count: open?.count },
    { href: "/finance/report", label: "Month report" },
    { href: "/finance/stripe", label: "Stripe" },
  ];
  return (
    <div className="max-w-6xl">
      <PageHeader
        title="Finance"
        description="Set the provider's statement against the log, and close each duplicate refund."
      />
      <Tabs label="Finance" tabs={tabs} />
      {children}
    </div>
  );
}
