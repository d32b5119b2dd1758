import type { Catalogue, ToolEntry } from "@/lib/domain/catalogue";
import { toolName } from "@/lib/domain/words";

const ENTRIES_A_PAGE = 50;

export interface Listing {
  entries: ToolEntry[];
  /** How many fit the search, on all pages. */
  total: number;
  /** Where the next page starts, if there is one. */
  next?: number;
}

/** One page of the entries whose name or kind holds the text. */
export function listEntries({ entries }: Catalogue, { q = "", start = 0 }: { q?: string; start?: number }): Listing {
  const wanted = q.trim().toLowerCase();
  const found = entries.filter((entry) => `${toolName(entry)}\n${entry.kind}`.toLowerCase().includes(wanted));
  const end = start + ENTRIES_A_PAGE;
  return { entries: found.slice(start, end), total: found.length, next: end < found.length ? end : undefined };
}
