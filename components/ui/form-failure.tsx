"use client";

import { unstable_isUnrecognizedActionError, unstable_rethrow } from "next/navigation";
import { type ReactNode, useEffect, useRef } from "react";
import type { ActionFailure, ActionResult } from "@/app/action";
import { Button } from "./button";
import { Notice } from "./notice";
import { RelativeTime } from "./time";

const OFFLINE = "You are offline, so nothing was sent. Try again when you are connected.";
const NO_ANSWER = "The server did not answer, so this may not have been done. Try again in a moment.";
const UPGRADED = "Deedbook was upgraded after this page was opened. Copy what you typed, then reload the page.";

/** Calls the server, and turns a lost connection or a fault into a result, where it would have replaced the page. */
export async function attempt<Data>(send: () => Promise<ActionResult<Data>>): Promise<ActionResult<Data>> {
  const wasOffline = !navigator.onLine;
  try {
    return await send();
  } catch (error) {
    // A redirect arrives as an error.
    unstable_rethrow(error);
    if (unstable_isUnrecognizedActionError(error)) return { error: UPGRADED, code: "upgraded" };
    if (error instanceof Error && "digest" in error) {
      const advice = `Try again. If it fails again, give whoever runs Deedbook the reference ${error.digest}.`;
      return { error: `This failed on the server. ${advice}`, code: "internal" };
    }
    return { error: wasOffline ? OFFLINE : NO_ANSWER, code: "no_answer" };
  }
}

/** Why a form was not taken. It scrolls into view, since a long form's end may lie below the fold. */
export function FormFailure({ failure, onCatchUp }: { failure: ActionFailure; onCatchUp?: () => void }): ReactNode {
  const { error, stale } = failure;
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    box.current?.scrollIntoView({ block: "nearest" });
  }, []);
  return (
    <div ref={box} className="w-full scroll-mt-16 scroll-mb-5">
      <Notice tone="danger" role="alert">
        {error}
        {stale?.by && (
          <p className="mt-1">
            Changed by {stale.by}
            {stale.at && (
              <>
                , <RelativeTime at={stale.at} />
              </>
            )}
            . Your change was not saved.
          </p>
        )}
        {stale && onCatchUp && (
          <div className="mt-2">
            <Button size="sm" onClick={onCatchUp}>
              Show the latest
            </Button>
          </div>
        )}
      </Notice>
    </div>
  );
}
