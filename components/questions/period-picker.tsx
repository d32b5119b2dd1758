import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Chip } from "@/components/ui/chip";
import { Input } from "@/components/ui/field";
import { QueryForm } from "@/components/ui/link";
import type { Period } from "@/lib/domain/trend";
import { addDays, dayOf } from "@/lib/domain/trend";
import { type Query, withQuery } from "@/lib/links";

const PRESETS = { Today: 1, "7 days": 7, "30 days": 30, "90 days": 90, "All time": undefined };

interface PeriodPickerProps {
  path: string;
  period: Period;
  /** The rest of the query, which a change of period keeps. */
  keep: Query;
}

export function PeriodPicker({ path, period, keep }: PeriodPickerProps): ReactNode {
  const today = dayOf(Date.now());
  return (
    <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
      <nav aria-label="Time range" className="flex flex-wrap gap-1">
        {Object.entries(PRESETS).map(([label, days]) => {
          const from = days === undefined ? undefined : addDays(today, 1 - days);
          return (
            <Chip key={label} href={withQuery(path, { ...keep, from })} on={period.from === from && !period.to}>
              {label}
            </Chip>
          );
        })}
      </nav>
      <QueryForm
        key={`${period.from} ${period.to}`}
        action={path}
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
    </div>
  );
}
