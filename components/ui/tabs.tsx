"use client";

import type { ReactNode } from "react";
import { formatCount } from "@/lib/domain/words";
import { Link } from "./link";
import { usePathname } from "./navigation";

export interface Tab {
  href: string;
  label: string;
  count?: number;
  /** Defaults to whether `href` is the present path. */
  current?: boolean;
}

/** Tabs are links, so that the open one is in the URL. */
export function Tabs({ label, tabs }: { label: string; tabs: Tab[] }): ReactNode {
  const path = usePathname();
  return (
    <nav
      aria-label={label}
      className="mb-5 flex flex-wrap gap-x-3 sm:gap-x-5 shadow-[inset_0_-1px_var(--line)] print:hidden"
    >
      {tabs.map((tab) => (
        <Link
          key={tab.href}
          href={tab.href}
          scroll={false}
          aria-current={(tab.current ?? tab.href === path) ? "page" : undefined}
          className="flex h-9 items-center gap-1.5 border-b-2 border-transparent text-sm whitespace-nowrap text-muted -outline-offset-2 hover:text-ink aria-[current]:border-ink aria-[current]:font-semibold aria-[current]:text-ink"
        >
          {tab.label}
          {tab.count !== undefined && <span className="font-normal text-muted">{formatCount(tab.count)}</span>}
        </Link>
      ))}
    </nav>
  );
}
