import { Flag } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { Money } from "@/components/ui/money";
import { OUTCOME_LABELS } from "@/lib/domain/finding-text";
import { plural } from "@/lib/domain/words";
import { links } from "@/lib/links";
import type { FindingView } from "@/lib/server/features/findings/list";
import { FINDING_KINDS } from "@/sdk/src/contract";

const MOST_SHOWN = 8;

const rank = ({ status, kind }: FindingView): number => (status === "open" ? 0 : 100) + FINDING_KINDS.indexOf(kind);

/** Open ones first. `named` says which action each is about, where there are several. */
export function FindingCards({ findings, named }: { findings: FindingView[]; named: boolean }): ReactNode {
  const shown = findings.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_SHOWN);
  return (
    <ul className="card divide-y text-sm">
      {shown.map(({ id, kind, status, title, happened, next, amount, action, related, resolution }) => (
        <li key={id} className="flex gap-2.5 px-3.5 py-3">
          <Flag aria-hidden className={`mt-0.5 size-4 shrink-0 ${status === "open" ? "text-danger" : "text-muted"}`} />
          <div className="min-w-0 flex-1 space-y-1 wrap-anywhere">
            <div className="flex items-start justify-between gap-2">
              <Link href={links.finding(id)} prefetch={false} className="font-semibold hover:underline">
                {title}
              </Link>
              {status !== "open" && (
                <Badge>{status === "resolved" && resolution ? OUTCOME_LABELS[resolution.outcome] : "Cleared"}</Badge>
              )}
              {status === "open" && kind === "duplicate_effect" && amount && (
                <Money amount={amount} className="font-semibold text-danger" />
              )}
            </div>
            {named && <p className="text-xs text-muted">{action.label}</p>}
            <p>
              {happened}{" "}
              {related && (
                <Link href={links.action(related.actionId)} prefetch={false} className="link print:hidden">
                  See the earlier action
                </Link>
              )}
            </p>
            {status === "open" && <p className="text-muted print:hidden">{next}</p>}
          </div>
        </li>
      ))}
      {findings.length > MOST_SHOWN && (
        <li className="px-3.5 py-2 text-muted">
          And {plural(findings.length - MOST_SHOWN, "more", "more")}, flagged in the story.
        </li>
      )}
    </ul>
  );
}
