import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { EraseForm } from "@/components/privacy/erase-form";
import { HoldForm } from "@/components/privacy/hold-form";
import { HoldList } from "@/components/privacy/hold-list";
import { RetentionForm } from "@/components/privacy/retention-form";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/section";
import { plural } from "@/lib/domain/words";
import { listHolds } from "@/lib/server/features/privacy/holds";
import { retentionOf } from "@/lib/server/features/privacy/retention";
import { versionOfPeriods } from "@/lib/server/features/two-person/kinds/retention";
import { hasSecondAdmin, pendingChanges } from "@/lib/server/features/two-person/requests";

export const metadata: Metadata = { title: "Privacy" };

export default async function PrivacyPage(): Promise<ReactNode> {
  const caller = await currentCaller("privacy:manage");
  const [periods, holds, pending, second] = await Promise.all([
    retentionOf(caller),
    listHolds(caller),
    pendingChanges(caller),
    hasSecondAdmin(caller),
  ]);
  const certificates = (
    <Link href="/audit/erasures" className="link">
      Certificates
    </Link>
  );
  return (
    <div className="max-w-2xl">
      {pending.length > 0 && (
        <Notice tone="waiting" className="mb-6">
          <Link href="/approvals" className="link">
            {plural(pending.length, "request waits", "requests wait")} for a second admin.
          </Link>
        </Notice>
      )}
      <Section
        title="Erase a customer"
        description="See first what would go. A second admin then confirms."
        aside={certificates}
      >
        <EraseForm workspace={caller.workspace.name} hasSecondAdmin={second} />
      </Section>
      <Section
        title="Retention"
        description="Counted from when each event was recorded. A longer period holds at once, and a shorter one needs a second admin."
        className="border-t pt-6"
      >
        <RetentionForm periods={periods} version={versionOfPeriods(periods)} />
      </Section>
      <Section
        title="Holds"
        description="Retention skips these traces, and those with an open finding. A hold also stops an erasure."
        className="border-t pt-6"
      >
        <HoldList holds={holds} />
        <HoldForm />
      </Section>
    </div>
  );
}
