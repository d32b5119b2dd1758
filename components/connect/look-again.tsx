"use client";

import { useQueryState } from "nuqs";
import { type ReactNode, useEffect } from "react";
import { useRouter } from "@/components/ui/navigation";
import { usePageHeld } from "@/components/ui/page-hold";
import { useLive } from "@/components/ui/use-live";

const EVERY_MS = 4000;

/** What is not understood never reaches the log, so `LiveRefresh` does not hear of it. This follows the same switch. */
export function LookAgain(): ReactNode {
  const router = useRouter();
  const [choice] = useQueryState("live");
  const { lost } = useLive();
  const isStill = usePageHeld() || lost || choice === "off";
  useEffect(() => {
    if (isStill) return;
    const timer = setInterval(() => document.hidden || router.refresh(), EVERY_MS);
    return () => clearInterval(timer);
  }, [isStill, router]);
  return null;
}
