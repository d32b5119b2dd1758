import type { ReactNode } from "react";
import { Field, Input, Select } from "@/components/ui/field";
import { capitalize, spaced } from "@/lib/domain/words";
import { DENIAL_CATEGORIES, type DenialCategory } from "@/sdk/src/contract";

export function DenialFields({ category }: { category?: DenialCategory }): ReactNode {
  return (
    <>
      <Field label="Category">
        <Select name="reason_category" defaultValue={category}>
          {DENIAL_CATEGORIES.map((one) => (
            <option key={one} value={one}>
              {capitalize(spaced(one))}
            </option>
          ))}
        </Select>
      </Field>
      <Field label="Reason" hint="It goes in the log, and the agent is told.">
        <Input name="reason" required maxLength={4000} autoComplete="off" />
      </Field>
    </>
  );
}
