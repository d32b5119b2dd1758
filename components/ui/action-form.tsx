"use client";

import {
  type ComponentProps,
  createContext,
  type ReactNode,
  startTransition,
  use,
  useActionState,
  useRef,
} from "react";
import { Button } from "./button";
import { Notice } from "./notice";

type Outcome = object | undefined;
type Success<Result> = Exclude<Result, { error: string } | undefined>;

interface ActionFormProps<Result extends Outcome> extends Omit<ComponentProps<"form">, "action" | "onSubmit"> {
  action: (previous: undefined, form: FormData) => Promise<Result>;
  /** Shown once the action has succeeded. A function can be passed only from a client component. */
  success?: ReactNode | ((result: Success<Result>) => ReactNode);
  /** From a client component: called once the action has succeeded, such as to close a dialog. */
  onSuccess?: (result: Success<Result>) => void;
  /** Empties the fields after success. */
  resetOnSuccess?: boolean;
}

const Pending = createContext(false);

const errorOf = (result: Outcome): string | undefined =>
  result && "error" in result && typeof result.error === "string" ? result.error : undefined;

/** A form for a server action. It shows the action's `{error}` and keeps what was typed. End it with a `Submit`. */
export function ActionForm<Result extends Outcome>(props: ActionFormProps<Result>): ReactNode {
  const { action, success, onSuccess, resetOnSuccess, children, className = "flex flex-col gap-3", ...rest } = props;
  const form = useRef<HTMLFormElement>(null);
  const [last, submit, pending] = useActionState(async (_: { result: Result } | undefined, data: FormData) => {
    const result = await action(undefined, data);
    if (!errorOf(result)) {
      if (resetOnSuccess) form.current?.reset();
      onSuccess?.(result as Success<Result>);
    }
    return { result };
  }, undefined);

  const settled = pending ? undefined : last;
  const error = errorOf(settled?.result);
  return (
    <form
      {...rest}
      ref={form}
      className={className}
      // React holds a submission made before the page's script has loaded, and replays it through `action`.
      action={submit}
      // Submitting by hand stops React from emptying the fields after a refusal.
      onSubmit={(event) => {
        event.preventDefault();
        const data = new FormData(event.currentTarget, (event.nativeEvent as SubmitEvent).submitter);
        if (!pending) startTransition(() => submit(data));
      }}
    >
      <Pending value={pending}>{children}</Pending>
      {error && (
        <Notice tone="danger" role="alert" className="w-full">
          {error}
        </Notice>
      )}
      {settled && !error && success && (
        <div role="status" className="w-full text-sm">
          {typeof success === "function" ? success(settled.result as Success<Result>) : success}
        </div>
      )}
    </form>
  );
}

/** The button of an `ActionForm`. Its `name` and `value` are sent, so a form may have several. */
export function Submit({
  variant = "primary",
  className = "self-start",
  ...props
}: ComponentProps<typeof Button>): ReactNode {
  const pending = use(Pending);
  return (
    <Button
      type="submit"
      variant={variant}
      aria-busy={pending}
      className={`aria-busy:cursor-progress aria-busy:opacity-60 ${className}`}
      {...props}
    />
  );
}
