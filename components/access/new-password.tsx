import type { ReactNode } from "react";
import { Field, Input } from "@/components/ui/field";
import { PASSWORD_LENGTH } from "@/lib/server/features/access/passwords";

export function NewPassword({ name, label }: { name: string; label: string }): ReactNode {
  const { min, max } = PASSWORD_LENGTH;
  return (
    <Field label={label} hint={`At least ${min} characters.`}>
      <Input name={name} type="password" autoComplete="new-password" minLength={min} maxLength={max} required />
    </Field>
  );
}
