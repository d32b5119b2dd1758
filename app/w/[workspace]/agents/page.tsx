import { Bot } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { AgentTable } from "@/components/agents/agent-table";
import { AgentsHeader } from "@/components/agents/agents-header";
import { EmptyState } from "@/components/ui/empty-state";
import { listAgents } from "@/lib/server/features/agents/agents";
import { periodsFor } from "@/lib/server/features/agents/performance";
import { can } from "@/lib/server/platform/caller";
import { type Params, periodSchema, readList } from "@/lib/server/platform/filters";

export const metadata: Metadata = { title: "Agents" };

export default async function AgentsPage({ searchParams }: { searchParams: Promise<Params> }): Promise<ReactNode> {
  const caller = await currentCaller("log:read");
  const asked = readList(periodSchema, await searchParams);
  const { period } = await periodsFor(caller, asked.filter);
  const lines = await listAgents(caller, period);
  return (
    <div className="max-w-6xl">
      <AgentsHeader path="/agents" asked={asked} shown={{ period }} />
      {lines.length > 0 ? (
        <AgentTable lines={lines} period={period} mayPause={can(caller, "tools:pause")} />
      ) : (
        <EmptyState
          icon={Bot}
          title="No agent acted in this period"
          description="An agent appears with its first call. Have it send its id and version, and each release is compared with the one before."
        />
      )}
    </div>
  );
}
