"use client";

import { useEffect, useState } from "react";
import { fetchHere } from "./navigation";

interface Answer<Data> {
  url: string;
  data?: Data;
  error?: string;
}

/** Fetches one of the pages' own JSON routes. Both fields are undefined until the answer for this `url` has come. */
export function useJson<Data>(url: string | null, delayMs = 0): Omit<Answer<Data>, "url"> {
  const [answer, setAnswer] = useState<Answer<Data>>();
  useEffect(() => {
    if (url === null) return;
    const stale = new AbortController();
    const timer = setTimeout(async () => {
      try {
        const body = await (await fetchHere(url, { signal: stale.signal })).json();
        setAnswer({ url, ...body });
      } catch {
        if (!stale.signal.aborted) setAnswer({ url, error: "The server did not answer. Check the connection." });
      }
    }, delayMs);
    return () => {
      clearTimeout(timer);
      stale.abort();
    };
  }, [url, delayMs]);
  return answer?.url === url ? answer : {};
}
