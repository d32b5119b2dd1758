import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Field, Input } from "@/components/ui/field";
import { QueryForm } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import type { AskedMonth } from "@/lib/server/features/finance/report";
import { ZoneInput } from "./zone-input";

/** The zone can be chosen only until the first month is closed. */
export function MonthPicker({ path, asked }: { path: string; asked: AskedMonth }): ReactNode {
  const { month, zone, isZoneFixed, problem } = asked;
  return (
    <>
      <QueryForm action={path} key={`${month} ${zone}`} className="mb-6 flex flex-wrap items-end gap-3 print:hidden">
        <Field label="Month">
          <Input type="month" name="month" defaultValue={month} placeholder="2026-07" required />
        </Field>
        {!isZoneFixed && (
          <Field label="Time zone">
            <ZoneInput name="zone" defaultValue={zone} />
          </Field>
        )}
        <Button type="submit">Show</Button>
      </QueryForm>
      {problem && (
        <Notice tone="danger" role="alert">
          {problem}
        </Notice>
      )}
    </>
  );
}
