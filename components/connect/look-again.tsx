"use client";

import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { usePageHeld } from "@/components/ui/page-hold";
import { RefreshEvery } from "@/components/ui/refresh-every";
import { useLive } from "@/components/ui/use-live";

const EVERY_MS = 4000;

/** What is not understood never reaches the log, so `LiveRefresh` does not hear of it. This follows the same switch. */
export function LookAgain(): ReactNode {
  const [choice] = useQueryState("live");
  const { lost } = useLive();
  const isStill = usePageHeld() || lost || choice === "off";
  return !isStill && <RefreshEvery ms={EVERY_MS} />;
}
