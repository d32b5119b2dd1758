import Form from "next/form";
import type { ReactNode } from "react";
import { Chip } from "@/components/findings/list-parts";
import { Button } from "@/components/ui/button";
import { Input } from "@/components/ui/field";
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
      <Form
        key={`${period.from} ${period.to}`}
        action={path}
        className="flex flex-wrap items-center gap-1.5 text-sm text-muted"
      >
        {Object.entries(keep).map(
          ([name, value]) => value && <input key={name} type="hidden" name={name} value={String(value)} />,
        )}
        <Input type="date" name="from" aria-label="First day, UTC" defaultValue={period.from} />
        to
        <Input type="date" name="to" aria-label="Last day, UTC" defaultValue={period.to} />
        <Button type="submit">Apply</Button>
      </Form>
    </div>
  );
}
