"use client";

import { Command } from "cmdk";
import { CornerDownLeft, Search } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import type { Hit } from "@/components/search/hit";
import { HitLine } from "@/components/search/hit-line";
import { Kbd } from "@/components/ui/kbd";
import { useRouter } from "@/components/ui/navigation";
import { useJson } from "@/components/ui/use-json";
import { withQuery } from "@/lib/links";

const TYPING_MS = 100;
const ITEM =
  "flex cursor-pointer items-center gap-3 rounded-sm px-2.5 py-1.5 text-sm data-[selected=true]:bg-accent-soft";

function opensSearch(event: KeyboardEvent): boolean {
  if (event.key === "k") return event.metaKey || event.ctrlKey;
  return event.key === "/" && !(event.target as Element).closest("input, textarea, select, [role=dialog]");
}

/** The header's search: `/` or Ctrl+K to reach it, arrows and Enter to choose. */
export function SearchBox(): ReactNode {
  const router = useRouter();
  const input = useRef<HTMLInputElement>(null);
  const [text, setText] = useState("");
  const [focused, setFocused] = useState(false);
  const [chosen, choose] = useState("");
  const q = text.trim();
  const { data: hits, error } = useJson<Hit[]>(q ? withQuery("/search/hits", { q }) : null, TYPING_MS);

  useEffect(() => {
    function focus(event: KeyboardEvent): void {
      if (!opensSearch(event)) return;
      event.preventDefault();
      input.current?.select();
      input.current?.focus();
    }
    document.addEventListener("keydown", focus);
    return () => document.removeEventListener("keydown", focus);
  }, []);

  function go(href: string): void {
    setText("");
    input.current?.blur();
    router.push(href);
  }

  // Before the matches have come, Enter leaves it to the search page to open the one that is meant.
  const allHref = withQuery("/search", { q, go: hits ? undefined : 1 });
  const hrefs = [...(hits ?? []).map(({ href }) => href), allHref];
  const open = focused && q !== "";
  return (
    <Command
      label="Search"
      value={hrefs.includes(chosen) ? chosen : hrefs[0]}
      onValueChange={choose}
      shouldFilter={false}
      vimBindings={false}
      loop
      className="min-w-0 max-w-xl flex-1 sm:relative"
    >
      <div className="flex h-8 items-center gap-2 rounded-md border bg-surface px-2.5 text-muted outline-accent focus-within:outline-2">
        <Search aria-hidden className="size-3.5 shrink-0" />
        <Command.Input
          ref={input}
          value={text}
          onValueChange={(value) => {
            setText(value);
            setFocused(true);
          }}
          onFocus={() => setFocused(true)}
          onBlur={() => setFocused(false)}
          onKeyDown={(event) => event.key === "Escape" && event.currentTarget.blur()}
          placeholder="Search an id, order, e-mail address or words"
          enterKeyHint="search"
          asChild
        >
          <input
            role="combobox"
            aria-expanded={open}
            className="min-w-0 flex-1 text-lg text-ellipsis text-ink outline-none placeholder:text-sm placeholder:text-muted sm:text-sm"
          />
        </Command.Input>
        <span className="max-sm:hidden">
          <Kbd>/</Kbd>
        </span>
      </div>
      <div
        hidden={!open}
        // The input keeps the focus, so that a click on a match is not lost to the list closing.
        onPointerDown={(event) => event.preventDefault()}
        className="absolute inset-x-2 top-full mt-1.5 rounded-md border bg-raised p-1 shadow-overlay sm:inset-x-0"
      >
        <p role="status" className="px-2.5 py-1.5 text-sm text-muted empty:hidden">
          {error ?? (hits?.length === 0 && "Nothing matches. Words must be whole.")}
        </p>
        <Command.List label="Matches" className="max-h-[70dvh] overflow-y-auto">
          {hits?.map((hit) => (
            <Command.Item key={hit.href} value={hit.href} onSelect={() => go(hit.href)} className={ITEM}>
              <HitLine hit={hit} />
            </Command.Item>
          ))}
          {q && (
            <Command.Item key={allHref} value={allHref} onSelect={() => go(allHref)} className={`${ITEM} text-muted`}>
              <CornerDownLeft aria-hidden className="size-4 shrink-0" strokeWidth={1.75} />
              <span className="truncate">All matches for “{q}”</span>
            </Command.Item>
          )}
        </Command.List>
      </div>
    </Command>
  );
}
