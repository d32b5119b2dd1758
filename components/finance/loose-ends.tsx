import type { ReactNode } from "react";
import { explain } from "@/app/w/[workspace]/finance/actions";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { LOOSE_LABELS } from "@/lib/domain/matching/labels";
import type { LooseEnd } from "@/lib/domain/matching/loose-ends";
import { plural } from "@/lib/domain/words";
import type { Note } from "@/lib/server/features/finance/notes";
import { financeLinks } from "./links";
import { Noted } from "./noted";
import { ReasonDialog } from "./reason-dialog";

interface LooseEndsProps {
  runId: string;
  ends: LooseEnd[];
  notes?: Map<number, Note>;
  canWork: boolean;
}

const hrefOf = (runId: string, { part }: LooseEnd): string =>
  part === "unreadable" || part === "unknown"
    ? `${financeLinks.run(runId)}#${part}`
    : `${financeLinks.run(runId, { show: part })}#lines`;

/** A run's lines that are neither matched nor a case, each group with its explanation or the way to give one. */
export function LooseEnds({ runId, ends, notes, canWork }: LooseEndsProps): ReactNode {
  return (
    <ul className="divide-y text-sm">
      {ends.map((end) => (
        <li key={end.part} className="flex flex-wrap items-center justify-between gap-x-4 gap-y-1 py-2">
          <span>
            <Link href={hrefOf(runId, end)} prefetch={false} className="link">
              {LOOSE_LABELS[end.part]}
            </Link>{" "}
            <span className="text-muted">{plural(end.rows, "line")}</span>
          </span>
          {end.explainedSeq !== undefined ? (
            <span className="min-w-0 sm:max-w-[60%] sm:text-right">
              <Noted note={notes?.get(end.explainedSeq)} />
            </span>
          ) : canWork ? (
            <ReasonDialog
              size="sm"
              label="Explain"
              name={`Explain ${LOOSE_LABELS[end.part].toLowerCase()}`}
              title={`${LOOSE_LABELS[end.part]}: ${plural(end.rows, "line")}`}
              description="Say why these may stay as they are, such as refunds that staff made by hand. No figure changes. You are asked again if the lines do."
              verb={`Explain ${plural(end.rows, "line")}`}
              action={explain}
              basedOn={end.held}
              fields={{ id: runId, part: end.part }}
            />
          ) : (
            <Badge dashed>Not explained</Badge>
          )}
        </li>
      ))}
    </ul>
  );
}
