import type { ReactNode } from "react";
import { Field, Input } from "@/components/ui/field";

interface CodeFieldProps {
  label?: string;
  hint?: string;
  autoFocus?: boolean;
}

export function CodeField({
  label = "Code",
  hint = "From your authenticator app, or one of your recovery codes.",
  autoFocus,
}: CodeFieldProps): ReactNode {
  return (
    <Field label={label} hint={hint}>
      <Input
        name="code"
        autoComplete="one-time-code"
        autoCapitalize="none"
        spellCheck={false}
        maxLength={40}
        className="font-mono"
        autoFocus={autoFocus}
        required
      />
    </Field>
  );
}

/** What someone who is already signed in gives, to change their second factor. */
export function ProofFields({ email, withCode }: { email: string; withCode: boolean }): ReactNode {
  return (
    <>
      <input type="hidden" autoComplete="username" value={email} />
      <Field label="Your password">
        <Input name="password" type="password" autoComplete="current-password" required />
      </Field>
      {withCode && <CodeField hint="From your present app, or one of your recovery codes." />}
    </>
  );
}
