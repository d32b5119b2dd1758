import type { ReactNode } from "react";
import { entryHref } from "@/components/tools/words";
import { CodeBlock } from "@/components/ui/code-block";
import { Link } from "@/components/ui/link";
import { plural, toolName } from "@/lib/domain/words";
import { links } from "@/lib/links";
import type { ToolBlindSpot } from "@/lib/server/features/coverage/blind-spots";

const LOST = {
  target: "Repeats on one thing may go unnoticed.",
  amount: "They count for no money in totals, limits or findings.",
  reference: "Without one, a statement's rows are hard to match.",
};

const Code = ({ children }: { children: ReactNode }): ReactNode => (
  <code className="font-mono text-xs">{children}</code>
);

function share({ calls, of }: ToolBlindSpot): string {
  const latest = of === 1 ? "its latest call" : `its latest ${plural(of, "call")}`;
  return calls === of ? latest : `${calls} of ${latest}`;
}

function Explanation({ spot }: { spot: ToolBlindSpot }): ReactNode {
  if (spot.kind === "no_input") {
    return <p>No arguments came with {share(spot)}. Most instrumentations record them only when told to.</p>;
  }
  if (spot.kind === "unopened") {
    return (
      <p>
        In {share(spot)}, the arguments could not be opened: they were cut short, or have no names.{" "}
        {spot.hidden
          ? "Field rules could not reach inside, so all of that text is hidden."
          : "No field is found in them."}
      </p>
    );
  }
  const { field, written, offer } = spot;
  return (
    <>
      <p>
        The {field}, <Code>{written}</Code>, finds nothing in {share(spot)}. {LOST[field]}
      </p>
      {offer && (
        <>
          <p className="text-muted">
            This would find <span className="text-ink">{offer.finds}</span>:
          </p>
          <CodeBlock
            code={`"${field}": ${JSON.stringify(offer.value, null, 1).replace(/\n */g, " ")}`}
            label={`Copy the ${field}`}
          />
        </>
      )}
    </>
  );
}

export function BlindSpots({ spots }: { spots: ToolBlindSpot[] }): ReactNode {
  return (
    <ul aria-label="Blind spots" className="card max-w-3xl divide-y divide-line">
      {spots.map((spot) => (
        <li
          key={`${toolName(spot)} ${"field" in spot ? spot.field : spot.kind}`}
          className="flex flex-col gap-1.5 px-3 py-2.5 text-sm wrap-anywhere"
        >
          <div className="flex flex-wrap items-baseline gap-x-3">
            <span className="mr-auto font-semibold">{toolName(spot)}</span>
            <Link
              href={links.actions({ tool: spot.tool, operation: spot.operation })}
              prefetch={false}
              className="link"
            >
              See its calls
            </Link>
            <Link href={entryHref(spot.entry)} prefetch={false} className="link">
              See its entry
            </Link>
          </div>
          <Explanation spot={spot} />
        </li>
      ))}
    </ul>
  );
}
