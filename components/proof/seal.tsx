"use client";

import { Shield, ShieldAlert, ShieldCheck } from "lucide-react";
import { createContext, type ReactNode, use, useEffect, useState } from "react";
import { Link } from "@/components/ui/link";
import { fetchHere } from "@/components/ui/navigation";
import { RelativeTime } from "@/components/ui/time";
import { plural } from "@/lib/domain/words";
import type { SealView } from "@/lib/server/features/proof/seal";

const POLL_MS = 10_000;

/** The shell outlives navigation, so the seal asks for news itself. A fresh rendering replaces what it heard. */
function useSeal(workspace: string, rendered: SealView): SealView {
  const [heard, hear] = useState<{ since: SealView; seal: SealView }>();
  useEffect(() => {
    async function ask(): Promise<void> {
      if (document.hidden) return;
      const reply = await fetchHere("/audit/seal")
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

const SealContext = createContext<{ seal?: SealView; audits: boolean }>({ audits: false });

interface LiveSealProps {
  workspace: string;
  rendered: SealView;
  /** This person may open the page of proofs. */
  audits: boolean;
  children: ReactNode;
}

/** Keeps the `SealMark` and the `SealFailure` within it up to date. */
export function LiveSeal({ workspace, rendered, audits, children }: LiveSealProps): ReactNode {
  return <SealContext value={{ seal: useSeal(workspace, rendered), audits }}>{children}</SealContext>;
}

/** How far the log is verified, and when. */
export function SealMark(): ReactNode {
  const { seal, audits } = use(SealContext);
  if (!seal) return null;
  const look = "flex min-h-8 items-center gap-1.5 rounded-md px-2 text-xs whitespace-nowrap text-muted";
  return audits ? (
    <Link href="/audit/proof" prefetch={false} className={`${look} hover:bg-sunken`}>
      <Mark {...seal} />
    </Link>
  ) : (
    <span className={look}>
      <Mark {...seal} />
    </span>
  );
}

/** It pushes the page down and covers none of it. The mark in the header stays red once it has scrolled away. */
export function SealFailure(): ReactNode {
  const { seal, audits } = use(SealContext);
  if (!seal?.failure) return null;
  return (
    <div role="alert" className="bg-danger px-4 py-3 text-sm wrap-anywhere text-page lg:px-8">
      <strong>This log failed verification, so what you see may have been altered.</strong> {seal.failure.message}{" "}
      {audits ? (
        <Link href="/audit/proof" prefetch={false} className="underline outline-page">
          See what to do
        </Link>
      ) : (
        "Tell an admin."
      )}
    </div>
  );
}
