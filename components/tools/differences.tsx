import type { ReactNode } from "react";
import type { Change, Difference } from "@/lib/domain/catalogue-changes";
import { capitalize, clipped, plural, spaced } from "@/lib/domain/words";

const LONGEST = 600;
const MOST_SHOWN = 100;

export function Differences({ of }: { of: Difference[] }): ReactNode {
  return of.slice(0, MOST_SHOWN).map(({ key, before, after }) => (
    <div key={key} className="mt-1.5 flex flex-col gap-0.5 text-xs wrap-anywhere">
      <span className="text-muted">{capitalize(key.includes('"') ? key : spaced(key))}</span>
      {before && <del className="bg-danger-soft px-1.5 py-0.5 no-underline">− {clipped(before, LONGEST)}</del>}
      {after && <ins className="bg-verified-soft px-1.5 py-0.5 no-underline">+ {clipped(after, LONGEST)}</ins>}
    </div>
  ));
}

/** Of a whole entry that came or went, only the rules are spelled out. */
export function Changes({ of }: { of: Change[] }): ReactNode {
  if (of.length === 0) return <p className="mb-4 text-sm text-muted">Nothing differs.</p>;
  return (
    <ul className="card mb-4 divide-y text-sm">
      {of.slice(0, MOST_SHOWN).map(({ name, change, keys }) => (
        <li key={name} className="px-3 py-2 wrap-anywhere">
          {capitalize(change)} <strong>{name}</strong>
          <Differences
            of={change === "changed" ? keys : keys.filter(({ key }) => /^(?:rule |limit$)/.test(key)).slice(0, 10)}
          />
        </li>
      ))}
      {of.length > MOST_SHOWN && (
        <li className="px-3 py-2 text-muted">And {plural(of.length - MOST_SHOWN, "more change")}.</li>
      )}
    </ul>
  );
}
