import type { ReactNode } from "react";
import { Time } from "@/components/ui/time";
import type { Note } from "@/lib/server/features/finance/notes";

export function Noted({ note }: { note?: Note }): ReactNode {
  if (!note) return null;
  return (
    <>
      {note.text && <span className="block whitespace-pre-wrap wrap-anywhere">{note.text}</span>}
      <span className="block text-xs text-muted">
        {note.who}, <Time at={note.at} />
      </span>
    </>
  );
}
