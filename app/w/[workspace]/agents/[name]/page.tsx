import type { Metadata } from "next";
import type { ReactNode } from "react";
import { orNotFound } from "@/app/or-not-found";
import { currentCaller } from "@/app/session";
import { PerformanceView } from "@/components/agents/performance-view";
import { PauseAgentButton, PausedBadge } from "@/components/agents/release-buttons";
import { VersionTable } from "@/components/agents/version-table";
import { ButtonLink } from "@/components/ui/button";
import { IgnoredFilters } from "@/components/ui/ignored-filters";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import { Section } from "@/components/ui/section";
import { RATES } from "@/lib/domain/measures";
import { formatDays } from "@/lib/domain/trend";
import { listed, plural } from "@/lib/domain/words";
import { idInPath, links, withQuery } from "@/lib/links";
import { type AgentView, readAgent } from "@/lib/server/features/agents/agents";
import { performanceQuery, readPerformance } from "@/lib/server/features/agents/performance";
import { can } from "@/lib/server/platform/caller";
import { filterText, type Params, readList } from "@/lib/server/platform/filters";

const querySchema = performanceQuery.extend({ up_to: filterText.optional() });

interface Props {
  params: Promise<{ name: string }>;
  searchParams: Promise<Params>;
}

export const metadata: Metadata = { title: "Agent" };

function lifeOf({ releases }: AgentView): string {
  const days = releases.flatMap(({ firstDay, lastDay }) => [firstDay, lastDay]).sort();
  const versions = releases.filter(({ version }) => version !== "").length;
  const active = `Active ${formatDays({ from: days[0] ?? "", to: days.at(-1) ?? "" })}`;
  return versions > 0
    ? `${active}, in ${plural(versions, "version")}.`
    : `${active}. It sends no version, so its releases cannot be compared.`;
}

export default async function AgentPage({ params, searchParams }: Props): Promise<ReactNode> {
  const caller = await currentCaller("log:read");
  const name = idInPath((await params).name);
  const { filter, problems } = readList(querySchema, await searchParams);
  const agent = await readAgent(caller, name, filter.up_to).catch(orNotFound);
  const { releases, versions, verdicts, paused } = agent;
  const performance = await readPerformance(caller, filter, name);
  const path = links.agent(name);
  const [oldest, newest] = [versions[0]?.version, versions.at(-1)?.version];
  const endingWith = (version?: string): string => `${withQuery(path, { ...filter, up_to: version })}#versions`;

  return (
    <div className="max-w-7xl">
      <PageHeader title={name} description={lifeOf(agent)} back={{ href: "/agents", label: "Agents" }}>
        <ButtonLink href={links.actions({ agent: name })} prefetch={false}>
          Its actions
        </ButtonLink>
        {paused && <PausedBadge />}
        {!paused && can(caller, "tools:pause") && <PauseAgentButton agent={name} label="Pause every version" />}
      </PageHeader>
      <IgnoredFilters problems={problems} />
      {verdicts
        .filter(({ open }) => open)
        .map(({ findingId, version, baseline, worse }) => (
          <Notice
            key={findingId}
            tone="danger"
            title={`${version} is worse than ${baseline}, beyond chance`}
            className="mb-6"
          >
            It has higher rates of {listed(worse.map(({ rate }) => `“${RATES[rate].label}”`))}.{" "}
            <Link href={links.finding(findingId)} prefetch={false} className="link">
              See the finding
            </Link>
          </Notice>
        ))}
      <Section
        id="versions"
        title="Versions"
        description="The newest first, each over its whole life. “Got no answer” and “Was retried” count reads too."
        aside={
          <>
            {newest !== releases.at(-1)?.version && (
              <ButtonLink href={endingWith()} size="sm">
                Latest versions
              </ButtonLink>
            )}
            {oldest !== releases[0]?.version && (
              <ButtonLink href={endingWith(oldest)} size="sm">
                Earlier versions
              </ButtonLink>
            )}
          </>
        }
      >
        <VersionTable versions={versions} caller={caller} />
      </Section>
      <PerformanceView title="How it is doing" performance={performance} worse={verdicts} path={path} query={filter} />
    </div>
  );
}
