"use client";

import { useEffect, useSyncExternalStore } from "react";

let holds = 0;
const listeners = new Set<() => void>();

function count(change: 1 | -1): void {
  holds += change;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Keeps live updates off the page, since one could remove a form, or change what it acts on, under its author. */
export function useHoldPage(holding: boolean): void {
  useEffect(() => {
    if (!holding) return;
    count(1);
    return () => count(-1);
  }, [holding]);
}

export const usePageHeld = (): boolean =>
  useSyncExternalStore(
    subscribe,
    () => holds > 0,
    () => false,
  );
