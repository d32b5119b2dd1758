import type { ReactNode } from "react";
import { BarList } from "@/components/charts/bar-list";
import { Section } from "@/components/ui/section";
import { Table } from "@/components/ui/table";
import { FINDING_TITLES } from "@/lib/domain/finding-text";
import { formatCount } from "@/lib/domain/words";
import { links, withQuery } from "@/lib/links";
import { RAN } from "@/lib/server/features/oversight/bypasses";
import type { Oversight } from "@/lib/server/features/oversight/oversight";
import { Count } from "./count";

const MOST_RELEASES = 8;

export function RoundTheGate({ oversight: { from, to, ungated, bypasses } }: { oversight: Oversight }): ReactNode {
  const rows = ungated.slice(0, MOST_RELEASES).map(({ agent, version, count }) => ({
    label: `${agent} ${version}`.trim() || "Unnamed agent",
    value: count,
    href:
      agent &&
      version &&
      links.actions({ from, to, agent, agent_version: version, gated: false, read: false, state: RAN }),
  }));
  return (
    <Section
      id="round"
      title="What went round the gate"
      description="Changes that were only reported, so that nothing could hold them, and what ran against a rule or a decision."
      className="break-inside-avoid"
    >
      <div className="grid items-start gap-3 lg:grid-cols-2">
        <div className="card px-3 pb-2">
          <h3 className="caption -mx-3 mb-2 flex h-9 items-center border-b px-3">Ran without asking the gate</h3>
          {rows.length > 0 ? (
            <BarList title="Changes that were only reported, by release" rows={rows} />
          ) : (
            <p className="text-sm text-muted">None.</p>
          )}
          {ungated.length > rows.length && (
            <p className="mt-1 text-xs text-muted">
              The export has {formatCount(ungated.length - rows.length)} more releases.
            </p>
          )}
        </div>
        <Table label="What ran against a rule or a decision">
          <thead>
            <tr>
              <th>Finding</th>
              <th className="numeric">Found</th>
              <th className="numeric whitespace-normal">Stopped by the gate</th>
              <th className="numeric whitespace-normal">Still open</th>
            </tr>
          </thead>
          <tbody>
            {bypasses.map(({ kind, count, refused, open }) => (
              <tr key={kind}>
                <th scope="row">{FINDING_TITLES[kind]}</th>
                <Count of={count} href={withQuery("/findings", { from, to, kind, status: ["open", "resolved"] })} />
                <Count of={refused} />
                <Count of={open} href={withQuery("/findings", { from, to, kind, status: "open" })} />
              </tr>
            ))}
          </tbody>
        </Table>
      </div>
    </Section>
  );
}
