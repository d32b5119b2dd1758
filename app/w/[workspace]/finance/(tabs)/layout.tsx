import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { PageHeader } from "@/components/ui/page-header";
import { Tabs } from "@/components/ui/tabs";
import { countFindings } from "@/lib/server/features/findings/list";

export default async function FinanceLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const caller = await currentCaller("finance:read");
  const open = await countFindings(caller, { finance: true, status: "open" });
  const tabs = [
    { href: "/finance", label: "Statements" },
    { href: "/finance/cases", label: "Cases", count: open.reduce((sum, { count }) => sum + count, 0) || undefined },
    { href: "/finance/report", label: "Report" },
    { href: "/finance/ledger", label: "Ledger" },
    { href: "/finance/close", label: "Close" },
    { href: "/finance/stripe", label: "Stripe" },
  ];
  return (
    <div className="max-w-6xl">
      <PageHeader
        title="Finance"
        description="Set each provider's statement against the log, settle the duplicates, and close the month."
      />
      <Tabs label="Finance" tabs={tabs} />
      {children}
    </div>
  );
}
