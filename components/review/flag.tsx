import { cache, type ReactNode } from "react";
import { OpenIncidentLink } from "@/components/incidents/open-link";
import { Notice } from "@/components/ui/notice";
import { Time } from "@/components/ui/time";
import { isRead } from "@/lib/domain/action";
import type { Key } from "@/lib/domain/envelope";
import type { Dossier } from "@/lib/domain/story/record";
import { staffNames } from "@/lib/server/features/access/roster";
import { NO_VERDICT, verdictOn } from "@/lib/server/features/review/verdicts";
import { type Caller, can } from "@/lib/server/platform/caller";
import { FlagDialog } from "./flag-dialog";

interface FlagProps {
  caller: Caller;
  trace: { key: Key; dossier: Dossier };
}

const verdictOf = cache(verdictOn);

/** A verdict is given through one of the trace's actions: its first change, if it has one. */
const actionOf = ({ deeds }: Dossier): string | undefined =>
  (deeds.find(({ action }) => !isRead(action)) ?? deeds[0])?.id;

export async function FlagButton({ caller, trace }: FlagProps): Promise<ReactNode> {
  const actionId = actionOf(trace.dossier);
  if (!actionId || !can(caller, "traces:review")) return null;
  const given = await verdictOf(caller, trace.key);
  return given?.verdict !== "wrong" && <FlagDialog actionId={actionId} basedOn={given?.seq ?? NO_VERDICT} />;
}

/** Says who called a trace wrong, and offers what comes next. */
export async function FlagNotice({ caller, trace }: FlagProps): Promise<ReactNode> {
  const [actionId, flag] = [actionOf(trace.dossier), await verdictOf(caller, trace.key)];
  if (!actionId || flag?.verdict !== "wrong") return null;
  const names = await staffNames(caller.workspace, [flag.reviewerId]);
  return (
    <Notice tone="danger" className="mb-6">
      <div className="flex flex-wrap items-start gap-2">
        <div className="min-w-0 flex-1 basis-64">
          <strong>{names.get(flag.reviewerId) ?? "Someone"} flagged this trace as wrong</strong> on{" "}
          <Time at={flag.at} />
          {flag.note && <p className="whitespace-pre-line">{flag.note}</p>}
        </div>
        {can(caller, "findings:work") && <OpenIncidentLink on={{ trace: actionId }} size="sm" />}
        {can(caller, "traces:review") && <FlagDialog actionId={actionId} isFlagged basedOn={flag.seq} />}
      </div>
    </Notice>
  );
}
