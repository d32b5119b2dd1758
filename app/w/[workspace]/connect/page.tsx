import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { Arrivals } from "@/components/connect/arrivals";
import { LookAgain } from "@/components/connect/look-again";
import { Unread } from "@/components/connect/unread";
import { Ways } from "@/components/connect/ways";
import { ButtonLink } from "@/components/ui/button";
import { LiveRefresh } from "@/components/ui/live-refresh";
import { PageHeader } from "@/components/ui/page-header";
import { Section } from "@/components/ui/section";
import { latestArrivals } from "@/lib/server/features/import/arrivals";
import { unreadGroups } from "@/lib/server/features/import/unread";
import { can } from "@/lib/server/platform/caller";
import { config } from "@/lib/server/platform/config";
import { dismissGroup, makeAgentKey } from "./actions";

export const metadata: Metadata = { title: "Connect" };

export default async function ConnectPage(): Promise<ReactNode> {
  const caller = await currentCaller("log:read");
  const [arrivals, unread] = await Promise.all([latestArrivals(caller), unreadGroups(caller)]);
  const mayManage = can(caller, "workspace:manage");
  const { name } = caller.workspace;
  return (
    <div className="max-w-3xl">
      <PageHeader title="Connect an agent" description="Pick the way that fits what you have. None needs a rewrite.">
        <LiveRefresh everyMs={1000} />
        <LookAgain />
      </PageHeader>
      <Section title="1. Send something">
        <Ways
          key={name}
          url={config().publicUrl}
          workspace={name}
          makeKey={mayManage ? makeAgentKey : undefined}
          mayUpload={can(caller, "events:record")}
        />
      </Section>
      <Section title="2. See it arrive">
        <Arrivals arrivals={arrivals} />
      </Section>
      {unread.length > 0 && (
        <Section
          title="Arrived, but not understood"
          description="These are missing from the log. Each example shows only its type and the names of its fields."
        >
          <Unread groups={unread} dismiss={mayManage ? dismissGroup : undefined} />
        </Section>
      )}
      <Section
        title="3. Say what each tool does"
        description="The catalogue tells reads from refunds, and which calls need a person. Deedbook drafts it from the calls it has seen, and applying it classifies those calls too."
      >
        <ButtonLink href="/tools">Open the catalogue</ButtonLink>
      </Section>
    </div>
  );
}
