"use client";

import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type ComponentProps, type ReactNode, useRef } from "react";
import { buttonClass } from "./button";
import { cx } from "./cx";
import { useHoldPage } from "./page-hold";

interface OverlayProps extends Pick<ComponentProps<typeof Radix.Content>, "onKeyDown" | "onCloseAutoFocus"> {
  title: ReactNode;
  description?: ReactNode;
  /** The button that opens it. Leave it out, and pass `open`, to control it yourself. */
  trigger?: ReactNode;
  open?: boolean;
  onOpenChange?: (open: boolean) => void;
  children: ReactNode;
}

function Overlay(props: OverlayProps & { className: string; scrim: string }): ReactNode {
  const { title, description, trigger, open, onOpenChange, children, className, scrim, ...handlers } = props;
  // Radix returns the focus only to its own trigger.
  const opener = useRef<Element>(null);
  const content = useRef<HTMLDivElement>(null);
  return (
    <Radix.Root open={open} onOpenChange={onOpenChange}>
      {trigger && <Radix.Trigger asChild>{trigger}</Radix.Trigger>}
      <Radix.Portal>
        <Radix.Overlay className={cx("fixed inset-0 z-40 animate-appear", scrim)} />
        <Radix.Content
          ref={content}
          // A stray click must not discard typed text, or a secret that is shown once.
          onInteractOutside={(event) => content.current?.querySelector("[data-unsaved]") && event.preventDefault()}
          className={cx("fixed z-50 overflow-y-auto bg-raised p-5 shadow-overlay outline-none", className)}
          {...(description ? {} : { "aria-describedby": undefined })}
          onOpenAutoFocus={() => {
            opener.current = document.activeElement;
          }}
          onCloseAutoFocus={() => opener.current instanceof HTMLElement && opener.current.focus()}
          {...handlers}
        >
          <Radix.Title className="pr-8 text-lg font-semibold wrap-anywhere">{title}</Radix.Title>
          {description && <Radix.Description className="mt-1 text-sm text-muted">{description}</Radix.Description>}
          <div className="mt-4">{children}</div>
          <Radix.Close
            aria-label="Close"
            className={buttonClass({ variant: "ghost", size: "sm", className: "absolute top-4.5 right-3" })}
          >
            <X aria-hidden />
          </Radix.Close>
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

/** Mounted only while its dialog is open. */
function HoldPage(): null {
  useHoldPage(true);
  return null;
}

/**
 * A question or a short form over the page, which holds still while it is open. Confirm with a verb: "Approve $480.00
 * refund".
 */
export function Dialog({ children, ...props }: OverlayProps): ReactNode {
  return (
    <Overlay
      scrim="bg-scrim"
      className="inset-x-3 top-[8dvh] mx-auto max-h-[84dvh] max-w-lg animate-appear rounded-md border"
      {...props}
    >
      <HoldPage />
      {children}
    </Overlay>
  );
}

/** Detail at the side, while the list behind it keeps its place. */
export function Sheet(props: OverlayProps): ReactNode {
  return (
    <Overlay scrim="bg-scrim/25" className="inset-y-0 right-0 w-full max-w-xl animate-slide-in border-l" {...props} />
  );
}

/** With `asChild`, makes its child button close the dialog or sheet around it. */
export const DialogClose = Radix.Close;
