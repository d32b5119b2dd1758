import { History } from "lucide-react";
import type { Metadata } from "next";
import Link from "next/link";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { ToolsHeader } from "@/components/tools/tools-header";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { CodeBlock } from "@/components/ui/code-block";
import { Disclosure } from "@/components/ui/disclosure";
import { EmptyState } from "@/components/ui/empty-state";
import { Section } from "@/components/ui/section";
import { Time } from "@/components/ui/time";
import { catalogueChanges, type EntryChange } from "@/lib/domain/catalogue-changes";
import { capitalize } from "@/lib/domain/words";
import { staffNames } from "@/lib/server/features/access/roster";
import { catalogueVersions } from "@/lib/server/features/catalogue";
import { can } from "@/lib/server/platform/caller";
import type { Params } from "@/lib/server/platform/filters";
import { restore } from "../actions";

export const metadata: Metadata = { title: "Catalogue versions" };

function Changes({ changes }: { changes: EntryChange[] }): ReactNode {
  if (changes.length === 0) return <p className="mb-4 text-sm text-muted">No entry changed.</p>;
  return (
    <ul className="card mb-4 divide-y text-sm">
      {changes.map(({ name, change, keys }) => (
        <li key={name} className="px-3 py-2 wrap-anywhere">
          {capitalize(change)} <strong>{name}</strong>
          {keys.map(({ key, before, after }) => (
            <div key={key} className="mt-1 flex flex-col gap-0.5 font-mono text-xs">
              {before && <del className="bg-danger-soft px-1.5 py-0.5 no-underline">{`− ${key}: ${before}`}</del>}
              {after && <ins className="bg-verified-soft px-1.5 py-0.5 no-underline">{`+ ${key}: ${after}`}</ins>}
            </div>
          ))}
        </li>
      ))}
    </ul>
  );
}

export default async function VersionsPage({ searchParams }: { searchParams: Promise<Params> }): Promise<ReactNode> {
  const caller = await currentCaller("log:read");
  const versions = await catalogueVersions(caller);
  const asked = Number((await searchParams).version);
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
  const previous = shown.version === 1 ? [] : versions.find(({ version }) => version === shown.version - 1)?.tools;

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
        <Section title={`Version ${shown.version}`}>
          {previous && <Changes changes={catalogueChanges(previous, shown.tools)} />}
          {shown !== latest && can(caller, "tools:manage") && (
            <ActionForm action={restore} className="mb-4 flex flex-col gap-3">
              <input type="hidden" name="version" value={shown.version} />
              <input type="hidden" name="basedOn" value={latest.version} />
              <Submit variant="secondary">Restore it as version {latest.version + 1}</Submit>
            </ActionForm>
          )}
          <Disclosure summary="The whole catalogue, as a file">
            <CodeBlock code={JSON.stringify({ tools: shown.tools }, null, 2)} label="Copy the catalogue" />
          </Disclosure>
        </Section>
      </div>
    </>
  );
}
