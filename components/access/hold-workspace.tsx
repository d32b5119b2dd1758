"use client";

import { useEffect } from "react";
import { workspaceCookie } from "@/lib/workspace-cookie";

const RETURNS = ["focus", "pointerdown", "keydown"] as const;

/** Tabs share one cookie. The tab in use takes it back, so that its buttons act on the workspace that it shows. */
export function HoldWorkspace({ name }: { name: string }): null {
  useEffect(() => {
    const done = new AbortController();
    const hold = (): void => {
      // biome-ignore lint/suspicious/noDocumentCookie: it must be set before the click's own request leaves
      document.cookie = workspaceCookie(name, location.protocol === "https:");
    };
    for (const type of RETURNS) window.addEventListener(type, hold, { signal: done.signal });
    return () => done.abort();
  }, [name]);
  return null;
}
