import { TriangleAlert, Wrench } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { BlindSpots } from "@/components/coverage/blind-spots";
import { PeriodPicker } from "@/components/questions/period-picker";
import { ToolsHeader } from "@/components/tools/tools-header";
import { MODES } from "@/components/tools/words";
import { Badge } from "@/components/ui/badge";
import { EmptyState } from "@/components/ui/empty-state";
import { IgnoredFilters } from "@/components/ui/ignored-filters";
import { Link } from "@/components/ui/link";
import { Section } from "@/components/ui/section";
import { Table } from "@/components/ui/table";
import type { Period } from "@/lib/domain/trend";
import { formatShare } from "@/lib/domain/trend";
import { formatCount, toolName } from "@/lib/domain/words";
import { links } from "@/lib/links";
import { blindSpots } from "@/lib/server/features/coverage/blind-spots";
import { type Coverage, type Sent, toolCoverage } from "@/lib/server/features/coverage/coverage";
import { type Params, periodSchema, readList } from "@/lib/server/platform/filters";

export const metadata: Metadata = { title: "Coverage" };

const FIELDS = {
  idempotencyKey: "Idempotency key",
  reference: "Reference",
  agentVersion: "Agent version",
  customer: "Customer",
} as const;

function SentShare({ sent, of }: Sent): ReactNode {
  if (of === 0) return <span className="text-muted">Not needed</span>;
  if (sent === of) return <span className="text-muted">Always</span>;
  if (sent > 0) return formatShare(Math.min(sent / of, 0.99));
  return (
    <Badge tone="waiting" icon={TriangleAlert}>
      Never
    </Badge>
  );
}

function Row({ coverage, period }: { coverage: Coverage; period: Period }): ReactNode {
  const { tool, operation, entry, actions, gated } = coverage;
  const linked = (count: number, throughGate: boolean): ReactNode =>
    count === 0 ? (
      0
    ) : (
      <Link href={links.actions({ tool, operation, gated: throughGate, ...period })} prefetch={false} className="link">
        {formatCount(count)}
      </Link>
    );
  return (
    <tr>
      <th scope="row">{toolName(coverage)}</th>
      <td className="whitespace-nowrap text-muted">
        {entry ? MODES[entry.review_mode].label : "Not in the catalogue"}
      </td>
      <td className="numeric">
        {linked(gated, true)}
        <span
          role="img"
          aria-label={`${formatShare(gated / actions)} gated`}
          className="ml-3 inline-block h-1.5 w-20 overflow-hidden rounded-full bg-line align-middle"
        >
          <span className="block h-full bg-accent" style={{ width: `${(100 * gated) / actions}%` }} />
        </span>
      </td>
      <td className="numeric">{linked(actions - gated, false)}</td>
      {(Object.keys(FIELDS) as (keyof typeof FIELDS)[]).map((field) => (
        <td key={field} className="numeric">
          <SentShare {...coverage[field]} />
        </td>
      ))}
    </tr>
  );
}

export default async function CoveragePage({ searchParams }: { searchParams: Promise<Params> }): Promise<ReactNode> {
  const caller = await currentCaller("log:read");
  const { filter: period, problems } = readList(periodSchema, await searchParams);
  const tools = await toolCoverage(caller, period);
  const spots = await blindSpots(caller, tools);
  return (
    <>
      <ToolsHeader />
      <IgnoredFilters problems={problems} />
      {spots.length > 0 && (
        <Section
          title="Where the catalogue does not fit the calls"
          description="Each entry was tried on its tool's latest calls. A change applies to the calls that come after it."
        >
          <BlindSpots spots={spots} />
        </Section>
      )}
      <Section
        title="What each integration sends"
        description="Only a gated call can be stopped. Without an idempotency key a retry is unsafe, without a reference no statement can be matched, without a version no bad release shows, and without a customer an erasure by customer id misses it."
      >
        <div className="mb-4">
          <PeriodPicker path="/tools/coverage" period={period} keep={{}} />
        </div>
        {tools.length === 0 ? (
          <EmptyState icon={Wrench} title="No tool was called in this time range" />
        ) : (
          <Table label="Coverage">
            <thead>
              <tr>
                <th scope="col">Tool</th>
                <th scope="col">Review mode</th>
                {["Gated", "Only reported", ...Object.values(FIELDS)].map((heading) => (
                  <th key={heading} scope="col" className="numeric">
                    {heading}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {tools.map((coverage) => (
                <Row key={`${coverage.tool} ${coverage.operation}`} coverage={coverage} period={period} />
              ))}
            </tbody>
          </Table>
        )}
      </Section>
    </>
  );
}
