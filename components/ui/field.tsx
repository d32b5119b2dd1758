import type { ComponentProps, ReactNode } from "react";
import { cx } from "./cx";

// 16 px on a phone, where Safari zooms in on anything smaller.
const CONTROL =
  "min-h-8 max-w-full min-w-0 rounded-md border border-line-strong bg-surface px-2.5 text-lg text-ink placeholder:text-muted disabled:border-line disabled:bg-sunken sm:text-sm";

interface FieldProps {
  label: ReactNode;
  hint?: ReactNode;
  className?: string;
  children: ReactNode;
}

/** A label over one `Input`, `Select` or `Textarea`, which it stretches to its own width. */
export function Field({ label, hint, className, children }: FieldProps): ReactNode {
  return (
    <div className={cx("min-w-0", className)}>
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the control is the child */}
      <label className="flex flex-col gap-1">
        <span className="text-sm font-semibold">{label}</span>
        {children}
      </label>
      {hint && <p className="mt-1 text-xs text-muted">{hint}</p>}
    </div>
  );
}

export function Input({ className, ...props }: ComponentProps<"input">): ReactNode {
  return <input className={cx(CONTROL, className)} {...props} />;
}

export function Select({ className, ...props }: ComponentProps<"select">): ReactNode {
  return <select className={cx(CONTROL, className)} {...props} />;
}

export function Textarea({ className, ...props }: ComponentProps<"textarea">): ReactNode {
  return <textarea rows={3} className={cx(CONTROL, "py-1.5", className)} {...props} />;
}

type ChoiceProps = { label: ReactNode; hint?: ReactNode } & ComponentProps<"input">;

/** A checkbox with its label, or a radio button when given `type="radio"`. */
export function Choice({ label, hint, className, ...props }: ChoiceProps): ReactNode {
  return (
    <label className={cx("flex items-start gap-2 py-0.5 text-sm", className)}>
      <input type="checkbox" className="mt-0.5 size-4 shrink-0" {...props} />
      <span>
        {label}
        {hint && <span className="block text-xs text-muted">{hint}</span>}
      </span>
    </label>
  );
}
