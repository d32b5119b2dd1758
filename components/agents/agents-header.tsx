import { Plug } from "lucide-react";
import type { ReactNode } from "react";
import { ComparedPeriodPicker } from "@/components/questions/period-picker";
import { ButtonLink } from "@/components/ui/button";
import { IgnoredFilters } from "@/components/ui/ignored-filters";
import { PageHeader } from "@/components/ui/page-header";
import { Tabs } from "@/components/ui/tabs";
import type { Period } from "@/lib/domain/trend";
import { withQuery } from "@/lib/links";
import type { ListView } from "@/lib/server/platform/filters";
import { describePeriod } from "./performance-view";

const TABS = {
  "/agents": { label: "Agents", says: "What each agent did. Open one to see its versions side by side." },
  "/questions": {
    label: "Seven questions",
    says: "Seven ways in which an agent harms customers. Each can be split by version, so that a bad release shows.",
  },
};

interface HeaderProps {
  path: keyof typeof TABS;
  asked: ListView<Period>;
  shown: Parameters<typeof describePeriod>[0];
}

export function AgentsHeader({ path, asked, shown }: HeaderProps): ReactNode {
  const tabs = Object.entries(TABS).map(([href, { label }]) => ({
    href: withQuery(href, { ...asked.filter }),
    label,
    current: href === path,
  }));
  return (
    <>
      <PageHeader title={TABS[path].label} description={TABS[path].says}>
        <ButtonLink href="/connect" prefetch={false}>
          <Plug aria-hidden /> Connect an agent
        </ButtonLink>
      </PageHeader>
      <Tabs label="Agents" tabs={tabs} />
      <IgnoredFilters problems={asked.problems} />
      <div className="mb-3 flex flex-wrap items-center justify-between gap-2">
        <p className="text-sm text-muted">{describePeriod(shown)}</p>
        <ComparedPeriodPicker path={path} period={shown.period} keep={{}} />
      </div>
    </>
  );
}
