import { Plus, Wrench } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { z } from "zod";
import { currentCaller } from "@/app/session";
import { CatalogueTable } from "@/components/tools/catalogue-table";
import { Shortfalls } from "@/components/tools/shortfalls";
import { ToolsHeader } from "@/components/tools/tools-header";
import { entryHref } from "@/components/tools/words";
import { Button, ButtonLink } from "@/components/ui/button";
import { Command } from "@/components/ui/command";
import { EmptyState } from "@/components/ui/empty-state";
import { Input } from "@/components/ui/field";
import { Link, QueryForm } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { Pager } from "@/components/ui/pager";
import type { Catalogue } from "@/lib/domain/catalogue";
import { clipped, listed, plural, toolName } from "@/lib/domain/words";
import { withQuery } from "@/lib/links";
import { settingsOf } from "@/lib/server/core/log/settings";
import { pausedAs } from "@/lib/server/features/catalogue/entries";
import { listEntries } from "@/lib/server/features/catalogue/listing";
import { currenciesSeen } from "@/lib/server/features/catalogue/seen";
import { unlistedTools } from "@/lib/server/features/catalogue/suggest";
import { can } from "@/lib/server/platform/caller";
import { filterText, type Params, readList } from "@/lib/server/platform/filters";

export const metadata: Metadata = { title: "Tools" };

const querySchema = z.object({ q: filterText.optional(), start: z.coerce.number().int().min(0).optional() });

const FEW_TOOLS = 12;

/** What an earlier release accepted, and this one cannot evaluate. */
function Faults({ catalogue: { problems, entries } }: { catalogue: Catalogue }): ReactNode {
  if (problems.length === 0) return null;
  return (
    <Notice tone="danger" title={`The catalogue has ${plural(problems.length, "fault")}`} className="mb-4">
      <p>Where a rule or an expression cannot be evaluated, the gate asks a person. The next version must mend them.</p>
      {problems.slice(0, 10).map(({ path, message }) => {
        const entry = entries[Number(path[1])];
        return (
          <p key={`${path} ${message}`} className="mt-1">
            {clipped(message, 300)}{" "}
            {entry && (
              <Link href={entryHref(entry)} prefetch={false} className="link">
                Open it
              </Link>
            )}
          </p>
        );
      })}
    </Notice>
  );
}

export default async function ToolsPage({ searchParams }: { searchParams: Promise<Params> }): Promise<ReactNode> {
  const caller = await currentCaller("log:read");
  const { q, start } = readList(querySchema, await searchParams).filter;
  const [settings, called] = await Promise.all([settingsOf(caller.workspace), unlistedTools(caller)]);
  const { catalogue } = settings;
  const { entries, total, next } = listEntries(catalogue, { q, start });
  const lines = entries.map((entry) => ({ entry, pausedAs: pausedAs(settings, entry) }));
  const unlisted = called.map(toolName);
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
      <Faults catalogue={catalogue} />
      <Shortfalls caller={caller} entries={catalogue.entries} limits={catalogue.limits} className="mb-4" />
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
      {(catalogue.entries.length > FEW_TOOLS || q) && (
        <QueryForm action="/tools" role="search" className="mb-3 flex flex-wrap items-center gap-2 text-sm">
          <Input type="search" name="q" defaultValue={q} aria-label="Name or kind" placeholder="Name or kind" />
          <Button type="submit">Find</Button>
          <span className="text-muted">{plural(total, "tool")}</span>
        </QueryForm>
      )}
      {lines.length > 0 && (
        <CatalogueTable lines={lines} currencies={await currenciesSeen(caller)} mayPause={can(caller, "tools:pause")} />
      )}
      <Pager
        cursor={start}
        nextCursor={next}
        hrefOf={(at) => withQuery("/tools", { q, start: at })}
        labels={["First", "Next"]}
      />
      {catalogue.entries.length === 0 && (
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
