"use client";

import { useSearchParams } from "next/navigation";
import { createContext, type ReactNode, useEffect, useRef, useState, useTransition } from "react";
import { Button } from "@/components/ui/button";
import { cx } from "@/components/ui/cx";
import { Dialog } from "@/components/ui/dialog";
import { Fact, Facts } from "@/components/ui/facts";
import { Kbd } from "@/components/ui/kbd";
import { useRouter } from "@/components/ui/navigation";
import { Notice } from "@/components/ui/notice";
import { useKeys } from "@/components/ui/use-keys";
import { formatCount } from "@/lib/domain/words";
import { withQuery } from "@/lib/links";
import type { Brief } from "@/lib/server/features/approvals/inbox";
import { BulkDenial } from "./bulk-denial";
import { RequestList } from "./request-list";

interface InboxControls {
  /** Says what was done, and opens `id`, or else the next request. */
  moveOn(said: string, id?: string): void;
  /** The card on screen is about to be replaced, so it takes no key. */
  moving: boolean;
}

export const InboxContext = createContext<InboxControls>({ moveOn: () => {}, moving: false });

const KEYS = {
  j: "Next request",
  k: "Previous request",
  a: "Approve",
  r: "Deny, or stop what has not begun",
  e: "Edit and approve",
  x: "Select, to deny several",
  "?": "This list",
};

const LISTS = {
  waiting: { name: "Waiting requests", order: "waiting, by deadline" },
  decided: { name: "Decided requests", order: "decided, newest first" },
  expired: { name: "Expired requests", order: "expired, newest first" },
};

interface InboxProps {
  view: keyof typeof LISTS;
  requests: Brief[];
  openId?: string;
  mayDecide: boolean;
  children: ReactNode;
}

export function Inbox({ view, requests, openId, mayDecide, children }: InboxProps): ReactNode {
  const router = useRouter();
  const params = useSearchParams();
  const [moving, startMove] = useTransition();
  const [heading, setHeading] = useState<string>();
  const [said, setSaid] = useState<string>();
  const [ticked, setTicked] = useState<ReadonlySet<string>>(new Set());
  const [helping, setHelping] = useState(false);
  const card = useRef<HTMLDivElement>(null);

  const currentId = moving ? heading : openId;
  const index = requests.findIndex(({ id }) => id === currentId);
  // A request that someone else decides leaves the list, but the reader's place in it is kept.
  const place = useRef(0);
  if (index >= 0) place.current = index;
  const after = requests[index >= 0 ? index + 1 : place.current];
  const before = requests[place.current - 1];

  const hrefOf = (action?: string): string =>
    withQuery("/approvals", { view: params.get("view"), live: params.get("live"), action });

  // The open request is pinned in the URL, so that a live update can never swap it under a finger.
  const pinned = params.has("action") || openId === undefined || moving ? undefined : hrefOf(openId);
  useEffect(() => {
    if (pinned) router.replace(pinned, { scroll: false });
  }, [pinned, router]);

  function open(id: string | undefined): void {
    setHeading(id);
    startMove(() => router.replace(hrefOf(id), { scroll: false }));
    card.current?.focus({ preventScroll: true });
    window.scrollTo({ top: 0 });
  }

  function moveOn(what: string, id?: string): void {
    setSaid(what);
    const next = id ?? (view === "waiting" ? (after ?? before)?.id : openId);
    open(next);
    // The shell's count of waiting requests is not part of this page.
    startMove(() => router.refresh());
  }

  function toggle(id: string): void {
    setTicked((was) => new Set(was.has(id) ? [...was].filter((other) => other !== id) : [...was, id]));
  }

  const selects = mayDecide && view === "waiting";
  const chosen = requests.filter(({ id }) => ticked.has(id));
  useKeys({
    j: after && (() => open(after.id)),
    k: before && (() => open(before.id)),
    x: selects && currentId ? () => toggle(currentId) : undefined,
    "?": () => setHelping(true),
  });

  return (
    <div
      className={cx("grid items-start gap-6", requests.length > 0 && "lg:grid-cols-[minmax(0,22rem)_minmax(0,52rem)]")}
    >
      <div
        ref={card}
        tabIndex={-1}
        aria-busy={moving}
        className="min-w-0 outline-none transition-opacity aria-busy:opacity-60 lg:order-last"
      >
        <div role="status">{said && <Notice className="mb-3">{said}</Notice>}</div>
        <InboxContext value={{ moveOn, moving }}>{children}</InboxContext>
      </div>
      {requests.length > 0 && (
        <section aria-label={LISTS[view].name} className="card min-w-0 lg:sticky lg:top-17">
          <div className="flex h-11 items-center gap-3 border-b px-3 text-sm">
            {selects && (
              <input
                type="checkbox"
                aria-label="Select all"
                className="size-4"
                checked={chosen.length === requests.length}
                onChange={({ target }) => setTicked(new Set(target.checked ? requests.map(({ id }) => id) : []))}
              />
            )}
            <span className="flex-1 text-muted">
              {formatCount(requests.length)} {LISTS[view].order}
            </span>
            {chosen.length > 0 ? (
              <BulkDenial
                requests={chosen}
                onDone={(what) => {
                  setTicked(new Set());
                  moveOn(what, requests.find(({ id }) => !ticked.has(id))?.id);
                }}
              />
            ) : (
              <Button variant="ghost" size="sm" className="pointer-coarse:hidden" onClick={() => setHelping(true)}>
                Keys <Kbd>?</Kbd>
              </Button>
            )}
          </div>
          <RequestList
            requests={requests}
            deadlines={view === "waiting"}
            index={index}
            ticked={selects ? ticked : undefined}
            onTick={toggle}
            onOpen={open}
            hrefOf={hrefOf}
          />
        </section>
      )}
      <Dialog title="Keys" open={helping} onOpenChange={setHelping}>
        <Facts>
          {Object.entries(KEYS).map(([key, does]) => (
            <Fact key={key} label={<Kbd>{key}</Kbd>}>
              {does}
            </Fact>
          ))}
        </Facts>
      </Dialog>
    </div>
  );
}
