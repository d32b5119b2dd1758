"use client";

import { useQueryState } from "nuqs";
import { createContext, type ReactNode, use, useOptimistic, useTransition } from "react";
import { type Query, withQuery } from "@/lib/links";
import { usePathname, useRouter } from "./navigation";

/** What a list's address says of it, as the server understood that. */
export interface View {
  filter: Query;
  sort?: string;
  columns?: string;
  cursor?: string;
}

interface Viewing extends View {
  /** The rows on screen are still those of the view before. */
  loading: boolean;
  /** Every change is a new address, so Back undoes it. All but a change of columns start from the first page. */
  change(to: Partial<View>): void;
}

const Context = createContext<Viewing | undefined>(undefined);

export function ListView({ view: given, children }: { view: View; children: ReactNode }): ReactNode {
  const [router, path] = [useRouter(), usePathname()];
  const [live] = useQueryState("live");
  const [view, show] = useOptimistic(given);
  const [loading, startLoading] = useTransition();

  function change(to: Partial<View>): void {
    const next = { ...view, cursor: "columns" in to ? view.cursor : undefined, ...to };
    const { filter, sort, columns, cursor } = next;
    startLoading(() => {
      show(next);
      router.push(withQuery(path, { ...filter, sort, columns, cursor, live }), { scroll: false });
    });
  }

  return <Context value={{ ...view, loading, change }}>{children}</Context>;
}

export function useListView(): Viewing {
  const viewing = use(Context);
  if (!viewing) throw new Error("A list's controls belong inside a ListView.");
  return viewing;
}
