import { Plus, Wrench } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { CatalogueTable } from "@/components/tools/catalogue-table";
import { ToolsHeader } from "@/components/tools/tools-header";
import { ButtonLink } from "@/components/ui/button";
import { Command } from "@/components/ui/command";
import { EmptyState } from "@/components/ui/empty-state";
import { Notice } from "@/components/ui/notice";
import { clipped, listed, plural, toolName } from "@/lib/domain/words";
import { settingsOf } from "@/lib/server/core/log/settings";
import { pausedAs } from "@/lib/server/features/catalogue/entries";
import { toolCoverage } from "@/lib/server/features/coverage/coverage";
import { can } from "@/lib/server/platform/caller";

export const metadata: Metadata = { title: "Tools" };

export default async function ToolsPage(): Promise<ReactNode> {
  const caller = await currentCaller("log:read");
  const [settings, coverage] = await Promise.all([settingsOf(caller.workspace), toolCoverage(caller)]);
  const lines = settings.catalogue.entries.map((entry) => ({ entry, pausedAs: pausedAs(settings, entry) }));
  const unlisted = coverage.filter(({ entry }) => !entry).map(toolName);
  const mayEdit = can(caller, "tools:manage");

  return (
    <>
      <ToolsHeader>
        {mayEdit && (
          <ButtonLink href="/tools/entry">
            <Plus aria-hidden /> Add a tool
          </ButtonLink>
        )}
      </ToolsHeader>
      {unlisted.length > 0 && (
        <Notice
          tone="waiting"
          title={`${plural(unlisted.length, "tool is", "tools are")} in use but not in the catalogue`}
          className="mb-4"
        >
          <p>
            {clipped(listed(unlisted), 400)}. The gate asks a person about every such call, and reported ones are not
            checked for twins or missing approvals.
          </p>
          {mayEdit && (
            <ButtonLink href="/tools/drafts" prefetch={false} className="mt-2">
              Draft entries from the calls seen
            </ButtonLink>
          )}
        </Notice>
      )}
      {lines.length > 0 ? (
        <CatalogueTable lines={lines} mayPause={can(caller, "tools:pause")} />
      ) : (
        <EmptyState
          icon={Wrench}
          title="The catalogue is empty"
          description="An admin can add a tool here, draft entries once an agent has made some calls, or apply a file."
        >
          <Command run="tools apply tools.json" workspace={caller.workspace.name} />
        </EmptyState>
      )}
    </>
  );
}
