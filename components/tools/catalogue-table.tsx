import { Pause } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { Table } from "@/components/ui/table";
import type { ToolEntry } from "@/lib/domain/catalogue";
import type { EntryName } from "@/lib/domain/catalogue-edits";
import { DEFAULT_SAMPLE_RATE } from "@/lib/domain/review";
import { vocabularyOf } from "@/lib/domain/rule-sentences";
import { formatShare } from "@/lib/domain/trend";
import { plural, spaced, toolName } from "@/lib/domain/words";
import { PauseButton } from "./pause-button";
import { RuleSentence } from "./rule-sentence";
import { entryHref, MODES } from "./words";

export interface CatalogueLine {
  entry: ToolEntry;
  /** What was paused to stop it: itself, or its whole tool. */
  pausedAs?: EntryName;
}

const MOST_RULES = 5;

function Rules({ entry, currencies }: { entry: ToolEntry; currencies: string[] }): ReactNode {
  const { rules = [] } = entry;
  if (rules.length === 0) return <span className="text-muted">None</span>;
  return (
    <ol className="flex flex-col gap-1">
      {rules.slice(0, MOST_RULES).map((rule) => (
        <li key={rule.id}>
          <RuleSentence rule={rule} vocabulary={vocabularyOf(entry, currencies)} longest={200} />
        </li>
      ))}
      {rules.length > MOST_RULES && (
        <li className="text-muted">And {plural(rules.length - MOST_RULES, "more rule")}.</li>
      )}
    </ol>
  );
}

export function CatalogueTable({
  lines,
  currencies,
  mayPause,
}: {
  lines: CatalogueLine[];
  currencies: string[];
  mayPause: boolean;
}): ReactNode {
  return (
    <Table label="Catalogue">
      <thead>
        <tr>
          <th scope="col">Tool</th>
          <th scope="col" className="max-md:hidden">
            Kind
          </th>
          <th scope="col" className="max-md:hidden">
            Rules, in order
          </th>
          <th scope="col" className="max-sm:whitespace-normal">
            Review mode
          </th>
          {mayPause && <td className="border-b" />}
        </tr>
      </thead>
      <tbody>
        {lines.map(({ entry, pausedAs }) => (
          <tr key={entryHref(entry)}>
            <th scope="row" className="md:whitespace-nowrap">
              <Link href={entryHref(entry)} prefetch={false} className="link not-last:mr-2">
                {toolName(entry)}
              </Link>
              {pausedAs && (
                <Badge tone="danger" icon={Pause}>
                  Paused
                </Badge>
              )}
            </th>
            <td className="text-muted max-md:hidden">{spaced(entry.kind)}</td>
            <td className="min-w-64 max-md:hidden">
              <Rules entry={entry} currencies={currencies} />
            </td>
            <td className="sm:whitespace-nowrap" title={MODES[entry.review_mode].does}>
              {MODES[entry.review_mode].label}
              {entry.review_mode === "sample" && (
                <span className="text-muted"> {formatShare(entry.sample_rate ?? DEFAULT_SAMPLE_RATE)}</span>
              )}
            </td>
            {mayPause && (
              <td className="numeric">
                <PauseButton name={pausedAs ?? entry} paused={pausedAs !== undefined} size="sm" />
              </td>
            )}
          </tr>
        ))}
      </tbody>
    </Table>
  );
}
