"use client";

import {
  type ComponentProps,
  createContext,
  type ReactNode,
  startTransition,
  use,
  useActionState,
  useRef,
  useState,
  useTransition,
} from "react";
import type { ActionResult } from "@/app/action";
import { Button } from "./button";
import { attempt, FormFailure } from "./form-failure";
import { useRouter } from "./navigation";
import { useHoldPage } from "./page-hold";
import { useFreshDefaults } from "./use-fresh-defaults";

interface ActionFormProps<Data> extends Omit<ComponentProps<"form">, "action" | "onSubmit"> {
  action: (form: FormData) => Promise<ActionResult<Data>>;
  /** The version of what the form shows. It is sent as the field `basedOn`, for `refuseIfMoved` to check. */
  basedOn?: string | number;
  /** Shown once the action has succeeded. A function can be passed only from a client component. */
  success?: ReactNode | ((data: Data) => ReactNode);
  /** From a client component: called once the action has succeeded, such as to close a dialog. */
  onSuccess?: (data: Data) => void;
  /** Empties the fields after success. */
  resetOnSuccess?: boolean;
}

const Pending = createContext(false);

/**
 * A form for a server action. A refusal, a conflict or a lost connection shows in place, and what was typed stays.
 * End it with a `Submit`.
 */
export function ActionForm<Data>(props: ActionFormProps<Data>): ReactNode {
  const { action, basedOn, success, onSuccess, resetOnSuccess, children, className, onChange, ...rest } = props;
  const router = useRouter();
  const form = useRef<HTMLFormElement>(null);
  const [unsaved, setUnsaved] = useState(false);
  // The version that was on show when typing began. It moves on only when its author asks to see the latest.
  const [seen, setSeen] = useState<typeof basedOn>();
  const [caughtUpWith, setCaughtUpWith] = useState<ActionResult<Data>>();
  const [catchingUp, startCatchingUp] = useTransition();

  const [last, submit, sending] = useActionState(async (_: ActionResult<Data> | undefined, fields: FormData) => {
    const result = await attempt(() => action(fields));
    if (result.error === undefined) {
      setUnsaved(false);
      setSeen(undefined);
      if (resetOnSuccess) form.current?.reset();
      onSuccess?.(result.data);
    }
    return result;
  }, undefined);

  const pending = sending || catchingUp;
  const settled = sending || last === caughtUpWith ? undefined : last;
  useHoldPage(unsaved);
  useFreshDefaults(form);

  function catchUp(): void {
    startCatchingUp(() => {
      router.refresh();
      setSeen(undefined);
      setCaughtUpWith(last);
    });
  }

  return (
    <form
      {...rest}
      ref={form}
      className={className ?? "flex flex-col gap-3"}
      data-unsaved={unsaved || undefined}
      onChange={(event) => {
        setUnsaved(true);
        setSeen(seen ?? basedOn);
        onChange?.(event);
      }}
      // React holds a submission made before the page's script has loaded, and replays it through `action`.
      action={submit}
      // Submitting by hand stops React from emptying the fields after a refusal.
      onSubmit={(event) => {
        event.preventDefault();
        const data = new FormData(event.currentTarget, (event.nativeEvent as SubmitEvent).submitter);
        if (!pending) startTransition(() => submit(data));
      }}
    >
      {basedOn !== undefined && <input type="hidden" name="basedOn" value={seen ?? basedOn} />}
      <Pending value={pending}>{children}</Pending>
      {settled?.error !== undefined && <FormFailure failure={settled} onCatchUp={catchUp} />}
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
