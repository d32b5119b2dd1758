import { useEffectEvent, useLayoutEffect } from "react";

/** Single-key shortcuts. They rest while someone types, and while a dialog or a menu is open. */
export function useKeys(handlers: Record<string, ((event: KeyboardEvent) => void) | undefined>): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const typing = (event.target as Element).closest('input:not([type="checkbox"]), textarea, select');
    const handler = handlers[event.key];
    if (!handler || typing || event.metaKey || event.ctrlKey || event.altKey) return;
    if (document.querySelector('[role="dialog"], [role="menu"]')) return;
    event.preventDefault();
    handler(event);
  });
  // Before the browser paints, so that a key pressed as a new card appears is not lost.
  useLayoutEffect(() => {
    document.addEventListener("keydown", onKey);
    return () => document.removeEventListener("keydown", onKey);
  }, []);
}
