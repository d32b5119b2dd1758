"use client";

import { useSyncExternalStore } from "react";
import type { Pulse } from "@/lib/server/features/home/pulse";
import { here } from "./navigation";

interface Live extends Partial<Pulse> {
  lost: boolean;
  /** When `size` last changed, by this browser's clock. */
  changedAt: number;
}

const UNCONNECTED: Live = { lost: false, changedAt: 0 };
const RETRY_MS = 2000;

let live = UNCONNECTED;
let source: EventSource | undefined;
let retry: ReturnType<typeof setTimeout> | undefined;
const listeners = new Set<() => void>();

function publish(change: Partial<Live>): void {
  live = { ...live, ...change };
  for (const listener of listeners) listener();
}

/** One stream a tab, and none while it is hidden: a browser allows only six connections to a host. */
function connect(): void {
  source?.close();
  clearTimeout(retry);
  if (document.hidden || listeners.size === 0) return;
  source = new EventSource(here("/live"));
  source.onmessage = ({ data }) => {
    const pulse: Pulse = JSON.parse(data);
    publish({ ...pulse, lost: false, changedAt: pulse.size === live.size ? live.changedAt : Date.now() });
  };
  source.addEventListener("renew", connect);
  source.onerror = () => {
    source?.close();
    retry = setTimeout(connect, RETRY_MS);
    publish({ lost: true });
  };
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  if (listeners.size === 1) {
    document.addEventListener("visibilitychange", connect);
    connect();
  }
  return () => {
    listeners.delete(listener);
    if (listeners.size > 0) return;
    document.removeEventListener("visibilitychange", connect);
    connect();
    live = UNCONNECTED;
  };
}

/** Follows the current workspace's log. `size` is undefined until the first message. */
export const useLive = (): Live =>
  useSyncExternalStore(
    subscribe,
    () => live,
    () => UNCONNECTED,
  );
