import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { PeriodBar } from "@/components/oversight/period-bar";
import { CheckpointSection, SettingsSection } from "@/components/oversight/record";
import { DecidersSection, ExpiredSection, ReasonsSection } from "@/components/oversight/requests";
import { RoundTheGate } from "@/components/oversight/round-the-gate";
import { Summary } from "@/components/oversight/summary";
import { AuditHeader } from "@/components/proof/audit-header";
import { PrintHeading } from "@/components/trace/print";
import { IgnoredFilters } from "@/components/ui/ignored-filters";
import { briefly, Once } from "@/components/ui/once";
import { SkeletonRows } from "@/components/ui/skeleton";
import { attest, daysOf, readOversight } from "@/lib/server/features/oversight/oversight";
import { type Params, periodSchema, readList } from "@/lib/server/platform/filters";

export const metadata: Metadata = { title: "Oversight" };

export default async function OversightPage({ searchParams }: { searchParams: Promise<Params> }): Promise<ReactNode> {
  const caller = await currentCaller("audit:read");
  const { filter, problems } = readList(periodSchema, await searchParams);
  const days = daysOf(filter);
  // The checkpoint is signed last, so that it covers all that the report says.
  const report = readOversight(caller, days).then(async (oversight) => ({ oversight, attested: await attest(caller) }));
  await briefly(report);
  return (
    <>
      <PrintHeading
        of="Report on oversight"
        workspace={caller.workspace.name}
        reader={caller.email}
        at={new Date().toISOString()}
      />
      <div className="print:hidden">
        <AuditHeader />
      </div>
      <div className="max-w-6xl">
        <IgnoredFilters problems={problems} />
        <PeriodBar days={days} report={report} />
        <Once of={report} meanwhile={<SkeletonRows />}>
          {({ oversight, attested }) => (
            <>
              <Summary oversight={oversight} />
              <ReasonsSection oversight={oversight} />
              <DecidersSection oversight={oversight} />
              <ExpiredSection oversight={oversight} />
              <RoundTheGate oversight={oversight} />
              <SettingsSection oversight={oversight} />
              <CheckpointSection attested={attested} />
            </>
          )}
        </Once>
      </div>
    </>
  );
}
