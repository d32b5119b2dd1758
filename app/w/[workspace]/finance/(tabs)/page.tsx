import { Scale } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { MappingList } from "@/components/finance/mapping-list";
import { RunList } from "@/components/finance/run-list";
import { StatementUpload } from "@/components/finance/upload";
import { Command } from "@/components/ui/command";
import { EmptyState } from "@/components/ui/empty-state";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/section";
import { statementAccounts } from "@/lib/domain/ledger/accounts";
import { settingsOf } from "@/lib/server/core/log/settings";
import { staffNames } from "@/lib/server/features/access/roster";
import { listMappings } from "@/lib/server/features/finance/mappings";
import { listRuns } from "@/lib/server/features/finance/runs";
import { can } from "@/lib/server/platform/caller";

export const metadata: Metadata = { title: "Finance" };

export default async function StatementsPage(): Promise<ReactNode> {
  const caller = await currentCaller("finance:read");
  const [runs, mappings, { catalogue }] = await Promise.all([
    listRuns(caller),
    listMappings(caller),
    settingsOf(caller.workspace),
  ]);
  const names = await staffNames(
    caller.workspace,
    runs.map(({ runBy }) => runBy),
  );
  return (
    <>
      <Section
        title="Reconcile a statement"
        description="You see a dry run first. Nothing goes in the log until you apply it."
      >
        {can(caller, "finance:work") ? (
          <StatementUpload accounts={statementAccounts(catalogue)} />
        ) : (
          <Notice>Your role can read runs. Only finance uploads a statement.</Notice>
        )}
      </Section>
      <Section title="Runs">
        {runs.length > 0 ? (
          <RunList runs={runs} names={names} />
        ) : (
          <EmptyState
            icon={Scale}
            title="No statement yet"
            description="Upload a month's export from your payment provider, or run:"
          >
            <Command run="reconcile statement.csv --dry-run" workspace={caller.workspace.name} />
          </EmptyState>
        )}
      </Section>
      {mappings.length > 0 && (
        <Section title="Saved mappings" description="Each serves every file that has the same columns.">
          <MappingList mappings={mappings} canWork={can(caller, "finance:work")} />
        </Section>
      )}
    </>
  );
}
