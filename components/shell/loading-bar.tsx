"use client";

import { useSearchParams } from "next/navigation";
import { type ReactNode, useEffect, useState } from "react";
import { usePathname } from "@/components/ui/navigation";
import { withoutWorkspace } from "@/lib/workspace-path";

const GIVE_UP_MS = 15_000;

/**
 * Shows that a slow page is on its way. A `loading.tsx` would hold every page back by React's 300 ms for fallbacks,
 * and turn each 404 and redirect into a 200.
 */
export function LoadingBar(): ReactNode {
  const address = `${usePathname()}?${useSearchParams()}`;
  const [leaving, setLeaving] = useState<string>();

  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    function onClick({ target, defaultPrevented: routed }: MouseEvent): void {
      const link = (target as Element).closest("a");
      if (!routed || !link) return;
      if (`${withoutWorkspace(link.pathname)}?${new URLSearchParams(link.search)}` === address) return;
      setLeaving(address);
      timer = setTimeout(() => setLeaving(undefined), GIVE_UP_MS);
    }
    addEventListener("click", onClick);
    return () => {
      removeEventListener("click", onClick);
      clearTimeout(timer);
      setLeaving(undefined);
    };
  }, [address]);

  if (leaving !== address) return null;
  return (
    <div
      role="progressbar"
      aria-label="Loading the page"
      className="absolute inset-x-0 -bottom-px h-0.5 origin-left animate-creep bg-accent"
    />
  );
}
