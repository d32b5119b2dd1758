import type { ReactNode } from "react";
import { type Caller, can } from "@/lib/server/access/caller";
import { sealOf } from "@/lib/server/proof/seal";
import { LiveSeal } from "./live-seal";

/** How far the log is verified, and when. */
export async function Seal({ caller }: { caller: Caller }): Promise<ReactNode> {
  return (
    <LiveSeal
      key={caller.workspace.id}
      workspace={caller.workspace.name}
      rendered={await sealOf(caller)}
      audits={can(caller, "audit:read")}
    />
  );
}
