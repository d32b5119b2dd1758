"use client";

import { type ReactNode, useLayoutEffect, useRef } from "react";
import { giveVerdict } from "@/app/w/[workspace]/review/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { ButtonLink } from "@/components/ui/button";
import { Input } from "@/components/ui/field";
import { Kbd } from "@/components/ui/kbd";
import { useRouter } from "@/components/ui/navigation";
import { Time } from "@/components/ui/time";
import { useKeys } from "@/components/ui/use-keys";
import { REVIEW_VERDICTS } from "@/lib/domain/review";
import { capitalize } from "@/lib/domain/words";
import { withQuery } from "@/lib/links";
import type { GivenVerdict } from "@/lib/server/features/review/verdicts";

interface VerdictBarProps {
  id: string;
  basedOn: string | number;
  /** The verdict that a new one would replace. */
  earlier?: GivenVerdict & { reviewer: string };
  /** Its neighbours in the queue. */
  previous?: string;
  next?: string;
}

export function VerdictBar({ id, basedOn, earlier, previous, next }: VerdictBarProps): ReactNode {
  const router = useRouter();
  const bar = useRef<HTMLDivElement>(null);
  const control = (selector: string) => bar.current?.querySelector<HTMLElement>(selector);
  const hrefOf = (action: string): string => withQuery("/review", { action });
  // The address names the trace, so that it stays on show when a colleague's verdict takes it out of the queue.
  // It is set before any key is heard, since Next drops the answer to an action that a change of address overtakes.
  useLayoutEffect(() => {
    const address = new URL(location.href);
    if (address.searchParams.has("action")) return;
    address.searchParams.set("action", id);
    history.replaceState(null, "", address);
  }, [id]);
  useKeys({
    // A key that is held down would pass traces that nobody has seen.
    ...Object.fromEntries(
      REVIEW_VERDICTS.map((verdict) => [
        verdict.charAt(0),
        (event: KeyboardEvent) => event.repeat || control(`[value="${verdict}"]`)?.click(),
      ]),
    ),
    n: () => control('[name="note"]')?.focus(),
    j: () => next && router.push(hrefOf(next)),
    k: () => previous && router.push(hrefOf(previous)),
  });

  return (
    <div ref={bar} className="card sticky bottom-4 mt-4 bg-raised p-3 shadow-overlay">
      {earlier && (
        <p className="mb-2 text-sm wrap-anywhere">
          {earlier.reviewer} called it <strong>{earlier.verdict}</strong>, <Time at={earlier.at} />
          {earlier.note ? `: “${earlier.note}”` : "."} <span className="text-muted">A new verdict replaces that.</span>
        </p>
      )}
      <ActionForm action={giveVerdict} basedOn={basedOn} className="flex flex-wrap items-center gap-2">
        <input type="hidden" name="id" value={id} />
        <input type="hidden" name="next" value={next ?? ""} />
        <Input
          name="note"
          defaultValue={earlier?.note}
          aria-label="Note"
          placeholder="A note, if you like (n)"
          autoComplete="off"
          className="flex-1 basis-full sm:basis-56"
          onKeyDown={(event) => {
            if (event.key !== "Enter" && event.key !== "Escape") return;
            // Enter would submit with the first button, and so call the trace fine.
            event.preventDefault();
            event.currentTarget.blur();
          }}
        />
        {REVIEW_VERDICTS.map((verdict) => (
          <Submit
            key={verdict}
            name="verdict"
            value={verdict}
            variant={verdict === "wrong" ? "danger" : "secondary"}
            aria-keyshortcuts={verdict.charAt(0)}
          >
            {capitalize(verdict)} <Kbd>{verdict.charAt(0)}</Kbd>
          </Submit>
        ))}
        {next && (
          <ButtonLink href={hrefOf(next)} prefetch={false} variant="ghost" aria-keyshortcuts="j">
            Skip <Kbd>j</Kbd>
          </ButtonLink>
        )}
      </ActionForm>
    </div>
  );
}
