import type { ReactNode } from "react";
import { SignOutButton } from "@/components/access/sign-out-button";
import { buttonClass } from "@/components/ui/button";
import { Anchor } from "@/components/ui/link";
import { PageHeader } from "@/components/ui/page-header";
import { inWorkspace } from "@/lib/workspace-path";
import { memberships } from "../session";

/** It is made from the reader's own memberships alone, so it cannot tell whether the workspace exists. */
export default async function NotAMemberPage(): Promise<ReactNode> {
  const own = await memberships();
  return (
    <main className="mx-auto max-w-xl px-4 py-24">
      <PageHeader
        title="You are not in this workspace"
        description={`This link is for a workspace that ${own[0]?.email} is not a member of, or its name is mistyped. Ask whoever sent it to have you added, or sign in with another account.`}
      />
      <div className="flex flex-wrap items-center gap-2">
        {own.map(({ workspace: { name } }) => (
          <Anchor key={name} href={inWorkspace(name, "/")} className={buttonClass({ size: "sm", variant: "primary" })}>
            Go to {name}
          </Anchor>
        ))}
        <SignOutButton />
      </div>
    </main>
  );
}
