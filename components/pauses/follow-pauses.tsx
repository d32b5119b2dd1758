"use client";

import { useEffect } from "react";
import { useRouter } from "@/components/ui/navigation";
import { usePageHeld } from "@/components/ui/page-hold";
import { useLive } from "@/components/ui/use-live";

/** The shell outlives navigation, so it is rendered again when the pauses in force are no longer those on show. */
export function FollowPauses({ rendered }: { rendered: string[] }): null {
  const router = useRouter();
  const held = usePageHeld();
  const live = useLive().pauseIds?.toSorted().join();
  const stale = live !== undefined && live !== rendered.toSorted().join() ? live : undefined;
  useEffect(() => {
    if (stale !== undefined && !held) router.refresh();
  }, [stale, held, router]);
  return null;
}
