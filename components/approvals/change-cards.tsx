import { Users } from "lucide-react";
import type { ReactNode } from "react";
import { confirmRequest, declineRequest } from "@/app/w/[workspace]/settings/privacy/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Fact, Facts } from "@/components/ui/facts";
import { Field, Input } from "@/components/ui/field";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { RelativeTime } from "@/components/ui/time";
import type { ChangeView } from "@/lib/server/features/two-person/decide";

function Decision({ id, summary, verb, effect, namesSomeone, isOwn }: ChangeView): ReactNode {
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
        description={effect}
        trigger={
          <Button variant="primary" size="lg">
            Confirm
          </Button>
        }
      >
        <ActionForm action={confirmRequest}>
          {idField}
          {namesSomeone && (
            <Field
              label="Check whom it names (optional)"
              hint="Type the id or address from the ticket. If it is not the one in this request, nothing is erased."
            >
              <Input name="who" autoComplete="off" />
            </Field>
          )}
          <Submit size="lg">{verb}</Submit>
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
        {change.warning && (
          <Notice tone="waiting" className="mt-3">
            {change.warning}
          </Notice>
        )}
      </header>
      <Facts className="border-t px-4 py-4 sm:px-6">
        <Fact label="Asked by">
          {change.requestedBy}, <RelativeTime at={change.requestedAt} />
        </Fact>
        <Fact label="Their reason">{change.reason}</Fact>
        {change.facts.map(({ label, text, href }) => (
          <Fact key={label} label={label}>
            {href ? (
              <Link href={href} prefetch={false} className="link">
                {text}
              </Link>
            ) : (
              text
            )}
          </Fact>
        ))}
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
