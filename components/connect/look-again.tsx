"use client";

import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { RefreshEvery } from "@/components/ui/refresh-every";

const EVERY_MS = 4000;

/** What is not understood never reaches the log, so `LiveRefresh` does not hear of it. This follows the same switch. */
export function LookAgain(): ReactNode {
  const [choice] = useQueryState("live");
  return choice !== "off" && <RefreshEvery ms={EVERY_MS} />;
}
