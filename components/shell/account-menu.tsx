"use client";

import { Check, ChevronsUpDown, LogOut, UserRound } from "lucide-react";
import { DropdownMenu as Menu } from "radix-ui";
import { type ReactNode, useState } from "react";
import { signOutAndLeave } from "@/components/access/sign-out";
import { Badge } from "@/components/ui/badge";
import { buttonClass } from "@/components/ui/button";
import { Anchor, Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { inWorkspace } from "@/lib/workspace-path";

interface AccountMenuProps {
  email: string;
  holds: readonly string[];
  current: string;
  workspaces: { name: string; sample: boolean }[];
}

const ITEM =
  "flex h-8 cursor-pointer items-center gap-2 rounded-sm px-2 text-sm outline-none data-highlighted:bg-sunken";

/** Names the workspace in view, and switches it or signs out. */
export function AccountMenu({ email, holds, current, workspaces }: AccountMenuProps): ReactNode {
  const [stillSignedIn, setStillSignedIn] = useState(false);
  function signOut(event: Event): void {
    // The menu stays open, to say so if it fails.
    event.preventDefault();
    setStillSignedIn(false);
    signOutAndLeave().catch(() => setStillSignedIn(true));
  }
  return (
    <Menu.Root modal={false} onOpenChange={() => setStillSignedIn(false)}>
      <Menu.Trigger className={buttonClass({ variant: "ghost", className: "-mr-2 text-ink!" })}>
        <span className="sr-only">Account and workspace: </span>
        <span className="max-w-16 truncate font-semibold sm:max-w-40">{current}</span>
        <ChevronsUpDown aria-hidden className="text-muted" />
      </Menu.Trigger>
      <Menu.Content
        align="end"
        sideOffset={6}
        className="z-50 max-h-[80dvh] w-64 animate-appear overflow-y-auto rounded-md border bg-raised p-1 shadow-overlay"
      >
        <Menu.Label className="px-2 py-1.5">
          <span className="block truncate text-sm font-semibold">{email}</span>
          <span className="block text-xs text-muted">{holds.join(", ")}</span>
        </Menu.Label>
        <Menu.Separator className="-mx-1 my-1 border-t" />
        <Menu.Label className="caption px-2 py-1">Workspaces</Menu.Label>
        {workspaces.map(({ name, sample }) => (
          <Menu.Item key={name} asChild className={ITEM}>
            {/* A full load, so that nothing of the last workspace stays in memory. */}
            <Anchor href={inWorkspace(name, "/")} aria-current={name === current || undefined}>
              <Check aria-hidden className={`size-3.5 ${name === current ? "" : "invisible"}`} />
              <span className="flex-1 truncate">{name}</span>
              {sample && <Badge>Made-up data</Badge>}
            </Anchor>
          </Menu.Item>
        ))}
        <Menu.Separator className="-mx-1 my-1 border-t" />
        <Menu.Item asChild className={ITEM}>
          <Link href="/settings/account">
            <UserRound aria-hidden className="size-3.5 text-muted" />
            Your account
          </Link>
        </Menu.Item>
        <Menu.Item className={ITEM} onSelect={signOut}>
          <LogOut aria-hidden className="size-3.5 text-muted" />
          Sign out
        </Menu.Item>
        {stillSignedIn && (
          <Notice tone="danger" role="alert" className="mt-1">
            You are still signed in: the server did not answer. Try again.
          </Notice>
        )}
      </Menu.Content>
    </Menu.Root>
  );
}
