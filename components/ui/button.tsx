import type { ComponentProps, ReactNode } from "react";
import { cx } from "./cx";
import { Link } from "./link";

const VARIANTS = {
  primary: "border-transparent bg-accent font-semibold text-on-accent hover:opacity-90",
  secondary: "border-line-strong bg-surface text-ink hover:bg-sunken",
  danger: "border-danger/40 bg-surface text-danger hover:bg-danger-soft",
  ghost: "border-transparent text-muted hover:bg-sunken hover:text-ink",
};

const SIZES = {
  sm: "min-h-7 gap-1.5 px-2 text-xs",
  md: "min-h-8 gap-2 px-3 text-sm",
  lg: "min-h-11 gap-2 px-4 text-base",
};

export interface ButtonLook {
  /** One `primary` a view. The default is `secondary`. */
  variant?: keyof typeof VARIANTS;
  size?: keyof typeof SIZES;
  className?: string;
}

/** A button's look, for an element that cannot be a `Button`, such as a download link. */
export const buttonClass = ({ variant = "secondary", size = "md", className }: ButtonLook = {}): string =>
  cx(
    "inline-flex shrink-0 items-center justify-center rounded-md border transition-colors select-none disabled:opacity-50 print:hidden [&_svg]:size-3.5 [&_svg]:shrink-0",
    VARIANTS[variant],
    SIZES[size],
    className,
  );

/** Does not submit a form unless it is given `type="submit"`. If you disable one, say why in visible text. */
export function Button({ variant, size, className, ...props }: ButtonLook & ComponentProps<"button">): ReactNode {
  return <button type="button" className={buttonClass({ variant, size, className })} {...props} />;
}

/** A link that looks like a button. */
export function ButtonLink({
  variant,
  size,
  className,
  ...props
}: ButtonLook & ComponentProps<typeof Link>): ReactNode {
  return <Link className={buttonClass({ variant, size, className })} {...props} />;
}
