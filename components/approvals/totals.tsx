import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { cx } from "@/components/ui/cx";
import { formatCount, plural } from "@/lib/domain/words";
import type { ShownTotal } from "@/lib/server/features/approvals/standings";
import { Others } from "./card-parts";

/** The others in grey and this request in colour, with a tick at the maximum. The sentence says the same. */
function Meter({ fill, passed }: { fill: { others: number; own: number }; passed: boolean }): ReactNode {
  const percent = (part: number): string => `${(100 * part) / Math.max(1, fill.others + fill.own)}%`;
  return (
    <div aria-hidden className="relative mt-2 flex h-1.5 max-w-sm rounded-full bg-sunken">
      <span className="rounded-l-full bg-line-strong" style={{ width: percent(fill.others) }} />
      <span className={cx("min-w-0.5", passed ? "bg-waiting" : "bg-accent")} style={{ width: percent(fill.own) }} />
      <span className="absolute -inset-y-1 w-px bg-ink" style={{ left: percent(1) }} />
    </div>
  );
}

function verdictOf({ decision, passed, shadow }: ShownTotal): string | undefined {
  if (!passed) return decision === "approved" || shadow ? undefined : "Cannot be checked";
  if (shadow) return "Over, in shadow";
  return decision === "denied" ? "Over: no approval lifts it" : "Over the limit";
}

function Total({ total }: { total: ShownTotal }): ReactNode {
  const { id, sentence, decision, passed, shadow, fill, count, newest } = total;
  const verdict = verdictOf(total);
  const holds = decision !== "approved" && !shadow;
  return (
    <li>
      <p className="flex flex-wrap items-center gap-x-2 gap-y-0.5">
        <span className={cx(holds && "font-semibold")}>{sentence}</span>
        {verdict && <Badge tone={holds ? (decision === "denied" ? "danger" : "waiting") : "neutral"}>{verdict}</Badge>}
        <span className="text-xs text-muted wrap-anywhere">{id}</span>
      </p>
      {fill && <Meter fill={fill} passed={passed} />}
      {count > 0 && (
        <details open={holds} className="mt-2">
          <summary className="cursor-pointer text-muted">
            {plural(count, "other action counts", "other actions count")}
            {count > newest.length && `; the newest ${formatCount(newest.length)}`}
          </summary>
          <div className="mt-1.5">
            <Others actions={newest} />
          </div>
        </details>
      )}
    </li>
  );
}

export function Totals({ totals }: { totals: ShownTotal[] }): ReactNode {
  return (
    <ul className="flex flex-col gap-4 text-sm">
      {totals
        .toSorted((a, b) => Number(b.passed) - Number(a.passed))
        .map((total) => (
          <Total key={total.id} total={total} />
        ))}
    </ul>
  );
}
