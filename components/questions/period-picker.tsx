import { ChevronDown } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Chip } from "@/components/ui/chip";
import { Input } from "@/components/ui/field";
import { QueryForm } from "@/components/ui/link";
import type { Period } from "@/lib/domain/trend";
import { addDays, dayOf } from "@/lib/domain/trend";
import { type Query, withQuery } from "@/lib/links";

const RECENT = { "7 days": 7, "30 days": 30, "90 days": 90 };
const PRESETS = { Today: 1, ...RECENT, "All time": undefined };

interface PeriodPickerProps {
  path: string;
  period: Period;
  /** The rest of the query, which a change of period keeps. */
  keep: Query;
}

function Presets({ path, period, keep, presets }: PeriodPickerProps & { presets: Partial<typeof PRESETS> }): ReactNode {
  const today = dayOf(Date.now());
  return (
    <nav aria-label="Time range" className="flex flex-wrap gap-1">
      {Object.entries(presets).map(([label, days]) => {
        const from = days === undefined ? undefined : addDays(today, 1 - days);
        return (
          <Chip
            key={label}
            href={withQuery(path, { ...keep, from })}
            on={period.from === from && (period.to ?? today) === today}
          >
            {label}
          </Chip>
        );
      })}
    </nav>
  );
}

export function DaysForm({ path, period, keep }: PeriodPickerProps): ReactNode {
  return (
    <QueryForm
      key={`${period.from} ${period.to}`}
      action={path}
      scroll={false}
      className="flex items-center gap-1.5 text-sm text-muted max-sm:grid max-sm:w-full max-sm:grid-cols-[1fr_auto_1fr]"
    >
      {Object.entries(keep).map(
        ([name, value]) => value && <input key={name} type="hidden" name={name} value={String(value)} />,
      )}
      <Input type="date" className="min-w-0" name="from" aria-label="First day, UTC" defaultValue={period.from} />
      to
      <Input type="date" className="min-w-0" name="to" aria-label="Last day, UTC" defaultValue={period.to} />
      <Button type="submit" className="col-span-full">
        Apply
      </Button>
    </QueryForm>
  );
}

export function PeriodPicker(props: PeriodPickerProps): ReactNode {
  return (
    <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
      <Presets {...props} presets={PRESETS} />
      <DaysForm {...props} />
    </div>
  );
}

/** For a period that is set against the one before it, so that it has both ends. It fits beside a heading. */
export function ComparedPeriodPicker(props: PeriodPickerProps): ReactNode {
  return (
    <div className="relative flex gap-1 print:hidden">
      <Presets {...props} presets={RECENT} />
      <details key={`${props.period.from} ${props.period.to}`}>
        <summary className="flex min-h-7 list-none items-center gap-1 rounded-md border bg-surface px-2 text-sm hover:border-line-strong">
          Dates <ChevronDown aria-hidden className="size-3 text-muted" />
        </summary>
        <div className="absolute top-9 z-20 rounded-md border bg-raised p-3 shadow-overlay max-sm:left-0 max-sm:w-80 sm:right-0">
          <DaysForm {...props} />
        </div>
      </details>
    </div>
  );
}
