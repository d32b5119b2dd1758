"use client";

import { WifiOff } from "lucide-react";
import { useQueryState } from "nuqs";
import { type ReactNode, useCallback, useEffect, useRef, useState, useTransition } from "react";
import { plural } from "@/lib/domain/words";
import { Badge } from "./badge";
import { Button } from "./button";
import { useRouter } from "./navigation";
import { usePageHeld } from "./page-hold";
import { useLive } from "./use-live";

/** A change this recent may have come after the server read the page's data. */
const RACE_MS = 3000;

interface LiveRefreshProps {
  /** Whether the switch starts on. The reader's choice is kept in the URL as `live`. */
  initially?: boolean;
  /** The least time between two refreshes. */
  everyMs?: number;
}

/**
 * Put it in a `PageHeader`: it renders the page again when the log grows. While it is switched off, or someone is
 * filling in a form, it counts what is new instead.
 */
export function LiveRefresh({ initially = true, everyMs = 500 }: LiveRefreshProps): ReactNode {
  const router = useRouter();
  const [choice, choose] = useQueryState("live");
  const on = choice === null ? initially : choice === "on";
  const held = usePageHeld();
  const { size, lost, changedAt } = useLive();
  const [shownSize, setShownSize] = useState(Date.now() - changedAt > RACE_MS ? size : undefined);
  const [refreshing, startRefresh] = useTransition();
  const refreshedAt = useRef(0);

  const refresh = useCallback(() => {
    refreshedAt.current = Date.now();
    setShownSize(size);
    startRefresh(() => router.refresh());
  }, [router, size]);

  useEffect(() => {
    if (size === undefined || size === shownSize || refreshing || lost) return;
    if (!on || held) return setShownSize((shown) => shown ?? size);
    const timer = setTimeout(refresh, Math.max(0, refreshedAt.current + everyMs - Date.now()));
    return () => clearTimeout(timer);
  }, [on, held, size, shownSize, refreshing, lost, refresh, everyMs]);

  const unseen = (on && !held) || size === undefined ? 0 : size - (shownSize ?? size);
  return (
    <div className="flex h-8 items-center gap-3 print:hidden">
      <span aria-live="polite" className="empty:absolute">
        {lost && (
          <Badge tone="waiting" icon={WifiOff}>
            Connection lost. Retrying…
          </Badge>
        )}
      </span>
      {unseen > 0 && (
        <Button size="sm" onClick={refresh}>
          {plural(unseen, "new event")}
        </Button>
      )}
      <button
        type="button"
        role="switch"
        aria-checked={on}
        onClick={() => choose(on ? "off" : "on")}
        className="group flex h-7 items-center gap-2 text-sm text-muted"
      >
        <span className="flex h-4 w-7 items-center rounded-full bg-muted p-0.5 transition-colors group-aria-checked:bg-accent">
          <span className="size-3 rounded-full bg-page transition-transform group-aria-checked:translate-x-3" />
        </span>
        Live
      </button>
    </div>
  );
}
