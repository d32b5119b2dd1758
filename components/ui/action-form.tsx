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
import type { ActionResult } from "@/app/action";
import { Button } from "./button";
import { Notice } from "./notice";

interface ActionFormProps<Data> extends Omit<ComponentProps<"form">, "action" | "onSubmit"> {
  action: (form: FormData) => Promise<ActionResult<Data>>;
  /** Shown once the action has succeeded. A function can be passed only from a client component. */
  success?: ReactNode | ((data: Data) => ReactNode);
  /** From a client component: called once the action has succeeded, such as to close a dialog. */
  onSuccess?: (data: Data) => void;
  /** Empties the fields after success. */
  resetOnSuccess?: boolean;
}

const Pending = createContext(false);

/** A form for a server action. It shows the action's refusal and keeps what was typed. End it with a `Submit`. */
export function ActionForm<Data>(props: ActionFormProps<Data>): ReactNode {
  const { action, success, onSuccess, resetOnSuccess, children, className = "flex flex-col gap-3", ...rest } = props;
  const form = useRef<HTMLFormElement>(null);
  const [last, submit, pending] = useActionState(async (_: ActionResult<Data> | undefined, fields: FormData) => {
    const result = await action(fields);
    if (result.error === undefined) {
      if (resetOnSuccess) form.current?.reset();
      onSuccess?.(result.data);
    }
    return result;
  }, undefined);

  const settled = pending ? undefined : last;
  const error = settled?.error;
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
      {settled && settled.error === undefined && success && (
        <div role="status" className="w-full text-sm">
          {typeof success === "function" ? success(settled.data) : success}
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
