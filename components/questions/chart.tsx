"use client";

import dynamic from "next/dynamic";
import { Skeleton } from "@/components/ui/skeleton";

/** Recharts is larger than the rest of the page, so it loads after the page is usable. */
export const LazyChart = dynamic(() => import("./bars").then((module) => module.Bars), {
  ssr: false,
  loading: () => <Skeleton className="h-full" />,
});
