import { History } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { Changes } from "@/components/tools/differences";
import { ToolsHeader } from "@/components/tools/tools-header";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { ButtonLink } from "@/components/ui/button";
import { CodeBlock } from "@/components/ui/code-block";
import { Command } from "@/components/ui/command";
import { Disclosure } from "@/components/ui/disclosure";
import { EmptyState } from "@/components/ui/empty-state";
import { Link } from "@/components/ui/link";
import { Section } from "@/components/ui/section";
import { Time } from "@/components/ui/time";
import { catalogueChanges } from "@/lib/domain/catalogue-changes";
import { staffNames } from "@/lib/server/features/access/roster";
import { catalogueAt, catalogueVersions } from "@/lib/server/features/catalogue/catalogue";
import { currenciesSeen } from "@/lib/server/features/catalogue/seen";
import { can } from "@/lib/server/platform/caller";
import type { Params } from "@/lib/server/platform/filters";
import { restore } from "../actions";

export const metadata: Metadata = { title: "Catalogue versions" };

/** A longer file is for the command or the API to give. */
const LONGEST_FILE = 100_000;

export default async function VersionsPage({ searchParams }: { searchParams: Promise<Params> }): Promise<ReactNode> {
  const caller = await currentCaller("log:read");
  const versions = await catalogueVersions(caller);
  const params = await searchParams;
  const asked = Number(params.version);
  const [latest] = versions;
  const shown = versions.find(({ version }) => version === asked) ?? latest;
  if (!latest || !shown) {
    return (
      <>
        <ToolsHeader />
        <EmptyState
          icon={History}
          title="No catalogue has been applied yet"
          description="Every change will be kept here as a version."
        />
      </>
    );
  }
  const authors = versions.map(({ appliedBy }) => appliedBy);
  const names = await staffNames(caller.workspace, authors);
  const mayRestore = shown !== latest && can(caller, "tools:manage");
  const isRestoring = mayRestore && params.restore !== undefined;
  const [source, other] = await Promise.all([
    catalogueAt(caller, shown.version),
    catalogueAt(caller, isRestoring ? latest.version : shown.version - 1),
  ]);
  const changes = <Changes of={catalogueChanges(other, source, await currenciesSeen(caller))} />;
  const file = JSON.stringify(source, null, 2);
  const here = `/tools/versions?version=${shown.version}`;

  return (
    <>
      <ToolsHeader />
      <div className="grid items-start gap-6 md:grid-cols-[16rem_minmax(0,1fr)]">
        <nav aria-label="Versions" className="card max-h-[70dvh] divide-y overflow-y-auto text-sm">
          {versions.map(({ version, appliedBy, appliedAt }) => (
            <Link
              key={version}
              href={`/tools/versions?version=${version}`}
              prefetch={false}
              scroll={false}
              aria-current={version === shown.version || undefined}
              className="block px-3 py-2 -outline-offset-2 hover:bg-sunken/60 aria-[current]:bg-accent-soft"
            >
              <strong>Version {version}</strong> {version === latest.version && "(in force)"}
              <span className="block text-muted wrap-anywhere">
                {names.get(appliedBy) ?? appliedBy}, <Time at={appliedAt} />
              </span>
            </Link>
          ))}
        </nav>
        {isRestoring ? (
          <Section
            title={`Restore version ${shown.version}`}
            description={`This is what would change from version ${latest.version}, which is in force.`}
          >
            {changes}
            <ActionForm action={restore} basedOn={latest.version} className="flex flex-wrap gap-2 whitespace-pre-line">
              <input type="hidden" name="version" value={shown.version} />
              <Submit>Restore it as version {latest.version + 1}</Submit>
              <ButtonLink href={here}>Cancel</ButtonLink>
            </ActionForm>
          </Section>
        ) : (
          <Section
            title={`Version ${shown.version}`}
            description="What it changed when it was applied."
            aside={mayRestore && <ButtonLink href={`${here}&restore=1`}>Compare and restore</ButtonLink>}
          >
            {changes}
            {file.length <= LONGEST_FILE && (
              <Disclosure summary="The whole catalogue, as a file">
                <CodeBlock code={file} label="Copy the catalogue" />
              </Disclosure>
            )}
            {file.length > LONGEST_FILE && shown === latest && (
              <Command run="tools show" workspace={caller.workspace.name} />
            )}
          </Section>
        )}
      </div>
    </>
  );
}
