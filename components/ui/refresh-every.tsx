"use client";

import { useEffect } from "react";
import { useRouter } from "./navigation";

/** Renders the page again for as long as this is on it, while the page waits for something to happen elsewhere. */
export function RefreshEvery({ ms }: { ms: number }): null {
  const router = useRouter();
  useEffect(() => {
    // Offline, a refresh would fall back to loading the whole page, and lose it.
    const timer = setInterval(() => navigator.onLine && !document.hidden && router.refresh(), ms);
    return () => clearInterval(timer);
  }, [router, ms]);
  return null;
}
