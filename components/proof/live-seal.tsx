"use client";

import { Shield, ShieldAlert, ShieldCheck } from "lucide-react";
import Link from "next/link";
import { type ReactNode, useEffect, useState } from "react";
import { RelativeTime } from "@/components/ui/time";
import { plural } from "@/lib/domain/words";
import type { SealView } from "@/lib/server/proof/seal";

const POLL_MS = 10_000;

/** The shell outlives navigation, so the seal asks for news itself. A fresh rendering replaces what it heard. */
function useSeal(workspace: string, rendered: SealView): SealView {
  const [heard, hear] = useState<{ since: SealView; seal: SealView }>();
  useEffect(() => {
    async function ask(): Promise<void> {
      if (document.hidden) return;
      const reply = await fetch("/audit/seal")
        .then((response) => response.json())
        .catch(() => undefined);
      if (reply?.data?.workspace === workspace) hear({ since: rendered, seal: reply.data });
    }
    const timer = setInterval(ask, POLL_MS);
    return () => clearInterval(timer);
  }, [workspace, rendered]);
  return heard?.since === rendered ? heard.seal : rendered;
}

function Mark({ verified, checkedAt, failure }: SealView): ReactNode {
  if (failure) {
    return (
      <>
        <ShieldAlert aria-hidden className="size-4 text-danger" />
        <span className="font-semibold text-danger max-md:sr-only">Verification failed</span>
      </>
    );
  }
  if (verified === 0 || !checkedAt) {
    return (
      <>
        <Shield aria-hidden className="size-4" />
        <span className="max-md:sr-only">Not verified yet</span>
      </>
    );
  }
  return (
    <>
      <ShieldCheck aria-hidden className="size-4 text-verified" />
      <span className="max-md:sr-only">
        {plural(verified, "event")} verified <RelativeTime at={checkedAt} />
      </span>
    </>
  );
}

export function LiveSeal({
  workspace,
  rendered,
  audits,
}: {
  workspace: string;
  rendered: SealView;
  audits: boolean;
}): ReactNode {
  const seal = useSeal(workspace, rendered);
  const look = "flex min-h-8 items-center gap-1.5 rounded-md px-2 text-xs whitespace-nowrap text-muted";
  return (
    <>
      {audits ? (
        <Link href="/audit/proof" prefetch={false} className={`${look} hover:bg-sunken`}>
          <Mark {...seal} />
        </Link>
      ) : (
        <span className={look}>
          <Mark {...seal} />
        </span>
      )}
      {seal.failure && (
        <div role="alert" className="fixed inset-x-0 bottom-0 z-50 bg-danger px-4 py-3 text-sm text-page lg:px-8">
          <strong>This log failed verification, so what you see may have been altered.</strong> {seal.failure.message}{" "}
          {audits ? (
            <Link href="/audit/proof" prefetch={false} className="underline">
              See what to do
            </Link>
          ) : (
            "Tell an admin."
          )}
        </div>
      )}
    </>
  );
}
