import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { PageHeader } from "@/components/ui/page-header";
import { Tabs } from "@/components/ui/tabs";
import { tabsFor } from "./tabs";

export default async function SettingsLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const caller = await currentCaller();
  return (
    <div className="max-w-5xl">
      <PageHeader title="Settings" />
      <Tabs label="Settings" tabs={tabsFor(caller)} />
      {children}
    </div>
  );
}
