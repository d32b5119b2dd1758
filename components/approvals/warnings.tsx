import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Notice } from "@/components/ui/notice";
import { formatMoney } from "@/lib/domain/money";
import { listed, plural } from "@/lib/domain/words";
import type { Card } from "@/lib/server/features/approvals/card";
import { Others } from "./card-parts";
import { FieldChanges } from "./field-changes";
import { unitIn } from "./payload";

/** A word for each warning, at the very top, since on a small screen the warning itself may lie below the fold. */
export function WarningBadges({ card: { twins, holds, disputed } }: { card: Card }): ReactNode {
  const words = [
    holds.pauses.length > 0 && "Paused",
    disputed && "Amount in doubt",
    twins.length > 0 && "Duplicate?",
    holds.totals.some(({ passed, shadow }) => passed && !shadow) && "Past a limit",
  ];
  return words.map(
    (word) =>
      word && (
        <Badge key={word} tone="danger" icon={TriangleAlert}>
          {word}
        </Badge>
      ),
  );
}

export function Warnings({ card }: { card: Card }): ReactNode {
  const { twins, denied, changes, holds, unstaffed, lacking, disputed, expectsAmount } = card;
  return (
    <div className="mt-3 flex flex-col gap-2 empty:hidden">
      {disputed && (
        <Notice
          tone="danger"
          title={`The agent said ${formatMoney(disputed.said)}, but the input comes to ${formatMoney(disputed.read)}`}
        >
          The catalogue could not read this tool's amount when the call was proposed, and now can.
          {!expectsAmount && " Limits still count what the agent said, so deny it, and have it proposed again."}
        </Notice>
      )}
      {holds.pauses.map(({ id, holds: what, denies }) => (
        <Notice key={id} tone={denies ? "danger" : "waiting"} title={`Paused: ${what}`}>
          {denies
            ? "Even if it is approved, this cannot run until someone resumes."
            : "An approval given during the pause lets this one run. The pause stays for the rest."}
        </Notice>
      ))}
      {unstaffed.length > 0 && (
        <Notice tone="danger" title={`Nobody in ${listed(unstaffed)} can approve this`}>
          It waits until an admin adds an approver to that group, under Settings, Members.
        </Notice>
      )}
      {lacking > 0 && unstaffed.length === 0 && (
        <Notice tone="danger" title="Too few people can approve this">
          It waits until an admin adds {plural(lacking, "more approver")}, under Settings, Members.
        </Notice>
      )}
      {twins.length > 0 && (
        <Notice tone="waiting" title="This may be a duplicate">
          <Others actions={twins} />
        </Notice>
      )}
      {denied.length > 0 && (
        <Notice tone="waiting" title="Something similar was just denied">
          <Others actions={denied} />
        </Notice>
      )}
      {changes && (
        <Notice tone="waiting" title="This replaces an earlier request">
          {changes.length === 0 && <p>What changed is in a field that is masked or not stored.</p>}
          <FieldChanges changes={changes} unitOf={(name) => unitIn(card, name)} />
        </Notice>
      )}
    </div>
  );
}
