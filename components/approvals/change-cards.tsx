import { Users } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { confirmRequest, declineRequest } from "@/app/(app)/settings/privacy/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Fact, Facts } from "@/components/ui/facts";
import { Field, Input } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { RelativeTime } from "@/components/ui/time";
import { type ErasureCounts, WHAT_STAYS } from "@/lib/domain/erasure";
import { type Retention, retentionInWords } from "@/lib/domain/retention";
import { plural } from "@/lib/domain/words";
import { links } from "@/lib/links";
import type { ChangeView } from "@/lib/server/features/two-person/confirm";
import type { ChangeKind } from "@/lib/server/features/two-person/duties";

const WORDS: Record<ChangeKind, { verb: string; effect: string }> = {
  erasure: {
    verb: "Erase for good",
    effect: "It cannot be undone, even from a backup. What has come for the same person since the request goes too.",
  },
  retention: {
    verb: "Shorten retention",
    effect: "What is older than the new period will be deleted within minutes, unless it is held.",
  },
  hold_release: {
    verb: "Release the hold",
    effect: "Retention and erasure can then delete this trace's detail and evidence.",
  },
  self_grant: { verb: "Give the access", effect: "They keep it until an admin takes it away." },
};

function Particulars({ kind, params, subject, customers }: ChangeView): ReactNode {
  if (kind === "retention") return <Fact label="Now">Keeping {retentionInWords(params.from as Retention)}</Fact>;
  if (kind === "hold_release" && subject) {
    return (
      <Fact label="Trace">
        <Link href={links.trace(subject)} prefetch={false} className="link">
          {subject}
        </Link>
      </Fact>
    );
  }
  if (kind !== "erasure") return null;
  const { details, evidence } = params.counts as ErasureCounts;
  return (
    <>
      <Fact label="Who">{subject}</Fact>
      <Fact label="Customer">{customers.join(", ")}</Fact>
      <Fact label="What goes">
        The detail of {plural(details, "event")}, and the evidence of {plural(evidence, "event")}
      </Fact>
      <Fact label="What stays">{WHAT_STAYS}</Fact>
    </>
  );
}

function Decision({ id, kind, summary, isOwn }: ChangeView): ReactNode {
  const idField = <input type="hidden" name="id" value={id} />;
  if (isOwn) {
    return (
      <ActionForm action={declineRequest} className="flex flex-wrap items-center justify-between gap-3 text-sm">
        {idField}
        <p>You asked for this, so another admin decides.</p>
        <Submit variant="secondary">Withdraw</Submit>
      </ActionForm>
    );
  }
  return (
    <div className="flex gap-2">
      <Dialog
        title={`${summary}?`}
        description={WORDS[kind].effect}
        trigger={
          <Button variant="primary" size="lg">
            Confirm
          </Button>
        }
      >
        <ActionForm action={confirmRequest}>
          {idField}
          {kind === "erasure" && (
            <Field
              label="Check whom it names (optional)"
              hint="Type the id or address from the ticket. If it is not the one in this request, nothing is erased."
            >
              <Input name="who" autoComplete="off" />
            </Field>
          )}
          <Submit size="lg">{WORDS[kind].verb}</Submit>
        </ActionForm>
      </Dialog>
      <Dialog
        title="Decline this request"
        description={summary}
        trigger={
          <Button variant="danger" size="lg">
            Decline
          </Button>
        }
      >
        <ActionForm action={declineRequest}>
          {idField}
          <Field label="Reason">
            <Input name="reason" required maxLength={1000} autoComplete="off" />
          </Field>
          <Submit variant="danger">Decline the request</Submit>
        </ActionForm>
      </Dialog>
    </div>
  );
}

function ChangeCard(change: ChangeView): ReactNode {
  const others = Number(change.params.other_customers ?? 0);
  return (
    <article aria-label={change.summary} className="card">
      <header className="px-4 py-5 sm:px-6">
        <div className="flex flex-wrap items-center justify-between gap-2 text-sm text-muted">
          <Badge tone="waiting" icon={Users}>
            Needs a second admin
          </Badge>
          <span>
            Expires <RelativeTime at={change.expiresAt} />
          </span>
        </div>
        <h2 className="mt-3 text-lg wrap-anywhere">{change.summary}</h2>
        {others > 0 && (
          <Notice tone="waiting" className="mt-3">
            It also removes text from the records of {plural(others, "customer")} who {others === 1 ? "is" : "are"} not
            erased whole.
          </Notice>
        )}
      </header>
      <Facts className="border-t px-4 py-4 sm:px-6">
        <Fact label="Asked by">
          {change.requestedBy}, <RelativeTime at={change.requestedAt} />
        </Fact>
        <Fact label="Their reason">{change.reason}</Fact>
        <Particulars {...change} />
      </Facts>
      <footer className="border-t px-4 py-3 sm:px-6">
        <Decision {...change} />
      </footer>
    </article>
  );
}

/** The changes that wait for a second admin. */
export function ChangeCards({ changes }: { changes: ChangeView[] }): ReactNode {
  if (changes.length === 0) return null;
  return (
    <div className="mb-8 flex max-w-3xl flex-col gap-4">
      {changes.map((change) => (
        <ChangeCard key={change.id} {...change} />
      ))}
    </div>
  );
}
