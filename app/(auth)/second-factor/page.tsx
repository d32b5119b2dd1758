import type { Metadata } from "next";
import type { ReactNode } from "react";
import { signedIn, toSignIn } from "@/app/session";
import { FactorSetup } from "@/components/access/factor-setup";
import { SignOutButton } from "@/components/access/sign-out-button";
import { Anchor } from "@/components/ui/link";
import { returnPath } from "@/lib/domain/return-path";
import { listed } from "@/lib/domain/words";
import { factorStatus } from "@/lib/server/features/access/second-factor";
import { config } from "@/lib/server/platform/config";
import { inWorkspace } from "@/lib/workspace-path";

export const metadata: Metadata = { title: "Second factor" };

interface Props {
  searchParams: Promise<{ next?: string }>;
}

/** It stands outside every workspace, since one that requires a second factor shows nothing until there is one. */
export default async function SecondFactorPage({ searchParams }: Props): Promise<ReactNode> {
  const session = (await signedIn()) ?? (await toSignIn());
  const { since } = await factorStatus(session.userId);
  const next = returnPath((await searchParams).next, config().publicUrl);
  const closed = session.awaitingFactor.map(({ workspace }) => workspace.name);
  const [open] = session.callers;
  const why =
    closed.length > 0
      ? `${listed(closed)} ${closed.length > 1 ? "open" : "opens"} only with a code from an authenticator app, besides your password.`
      : "Signing in will take a code from an authenticator app, besides your password.";
  return (
    <FactorSetup email={session.email} why={why} replaces={since !== null} next={next}>
      <div className="mt-5 flex flex-wrap items-center justify-between gap-3 border-t pt-4 text-sm">
        {open && (
          <Anchor href={closed.length > 0 ? inWorkspace(open.workspace.name, "/") : next} className="link">
            {closed.length > 0 ? `Go to ${open.workspace.name}` : "Not now"}
          </Anchor>
        )}
        <SignOutButton />
      </div>
    </FactorSetup>
  );
}
