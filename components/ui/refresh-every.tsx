"use client";

import { useEffect } from "react";
import { useRouter } from "./navigation";
import { usePageHeld } from "./page-hold";
import { useLive } from "./use-live";

/** Renders the page every so often, while it waits for something. It rests while someone fills in a form. */
export function RefreshEvery({ ms }: { ms: number }): null {
  const router = useRouter();
  const { lost } = useLive();
  const isStill = usePageHeld() || lost;
  useEffect(() => {
    if (isStill) return;
    // Offline, a refresh would fall back to loading the whole page, and lose it.
    const timer = setInterval(() => navigator.onLine && !document.hidden && router.refresh(), ms);
    return () => clearInterval(timer);
  }, [isStill, router, ms]);
  return null;
}
