"use client";

import { useEffect } from "react";
import { WORKSPACE_COOKIE, workspaceCookie } from "@/lib/workspace-cookie";

/** Tabs share one cookie. The tab in use takes it back, so that its buttons act on the workspace that it shows. */
export function HoldWorkspace({ name }: { name: string }): null {
  useEffect(() => {
    const done = new AbortController();
    const hold = (): void => {
      // A needless write could land after the cookie of a link to another workspace, and undo the switch.
      if (document.cookie.split("; ").includes(`${WORKSPACE_COOKIE}=${encodeURIComponent(name)}`)) return;
      // biome-ignore lint/suspicious/noDocumentCookie: it must be set before the click's own request leaves
      document.cookie = workspaceCookie(name, location.protocol === "https:");
    };
    const { signal } = done;
    window.addEventListener("focus", hold, { signal });
    // Captured, so that it comes before whatever the press sets off.
    for (const type of ["pointerdown", "keydown"]) window.addEventListener(type, hold, { signal, capture: true });
    return () => done.abort();
  }, [name]);
  return null;
}
