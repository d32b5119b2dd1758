"use client";

import { useSearchParams } from "next/navigation";

/** Changes the URL in place, without asking the server for the page again. Null removes the name. */
export function setUrlParam(name: string, value: string | null): void {
  const url = new URL(location.href);
  if (value === null) url.searchParams.delete(name);
  else url.searchParams.set(name, value);
  history.replaceState(null, "", url);
}

/** View state that lives in the URL, such as an open row. */
export const useUrlParam = (name: string): [value: string | null, set: (value: string | null) => void] => [
  useSearchParams().get(name),
  (value) => setUrlParam(name, value),
];
