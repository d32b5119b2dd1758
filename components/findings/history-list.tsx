import type { ReactNode } from "react";
import { Time } from "@/components/ui/time";
import type { HistoryEntry } from "@/lib/server/features/findings/history";

export function HistoryList({ entries }: { entries: HistoryEntry[] }): ReactNode {
  if (entries.length === 0) return <p className="text-sm text-muted">Nobody has worked on this finding yet.</p>;
  return (
    <ol className="flex flex-col gap-3 border-l pl-4 text-sm">
      {entries.map(({ seq, at, who, did, note, noteGone }) => (
        <li key={seq} className="wrap-anywhere">
          <strong>{who}</strong> {did}{" "}
          <span className="text-muted">
            · <Time at={at} />
          </span>
          {note && <p className="whitespace-pre-line">{note}</p>}
          {noteGone && <p className="text-muted">The note has been erased.</p>}
        </li>
      ))}
    </ol>
  );
}
