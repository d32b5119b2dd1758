"use client";

import { type ReactNode, useState } from "react";
import { askToErase, previewWho } from "@/app/w/[workspace]/settings/privacy/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { CodeBlock } from "@/components/ui/code-block";
import { Fact, Facts } from "@/components/ui/facts";
import { Field, Input } from "@/components/ui/field";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { erasureInWords, leftInWords, previewWarnings, stayingInWords, WHAT_STAYS } from "@/lib/domain/erasure";
import { formatCount, plural } from "@/lib/domain/words";
import { links } from "@/lib/links";
import type { Reach } from "@/lib/server/features/privacy/plan";
import type { Preview } from "@/lib/server/features/privacy/preview";
import { ErasureFacts } from "./erasure-facts";

interface Previewed {
  who: string;
  reach?: Reach;
  preview: Preview;
}

interface Props {
  workspace: string;
  hasSecondAdmin: boolean;
}

const quoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

function ReachChoice({
  who,
  reach,
  preview: { shared },
  show,
}: Previewed & { show: (next: Previewed) => void }): ReactNode {
  return (
    <ActionForm action={previewWho} onSuccess={show}>
      {shared && (
        <Notice tone="waiting" title="This may be your own address, not one person's">
          It appears in {plural(shared.conversations, "conversation")}
          {shared.customers > 1 && ` of ${shared.customers} different customers`}. Choose how much should go. To erase
          one of them whole, preview their customer id.
        </Notice>
      )}
      <input type="hidden" name="who" value={who} />
      <div className="flex flex-wrap gap-2">
        {reach !== "mentions" && (
          <Submit variant="secondary" name="reach" value="mentions">
            Preview only the events that hold it
          </Submit>
        )}
        {shared && reach !== "conversations" && (
          <Submit variant="secondary" name="reach" value="conversations">
            Preview all those conversations
          </Submit>
        )}
      </div>
    </ActionForm>
  );
}

/** What may be another customer's goes only if it is chosen here. */
function StayingChoice({
  who,
  reach,
  preview: { staying },
  show,
}: Previewed & { show: (next: Previewed) => void }): ReactNode {
  const isChosen = reach === "everywhere";
  if (staying.events === 0 && !isChosen) return null;
  return (
    <ActionForm action={previewWho} onSuccess={show}>
      {!isChosen && (
        <Notice tone="waiting" title={`It leaves ${leftInWords(staying.events)}`}>
          <ul className="wrap-anywhere">
            {staying.places.map(({ kind, id, ...place }) => (
              <li key={kind + id}>
                {kind === "event" ? (
                  `Event ${id}`
                ) : (
                  <Link href={links[kind](id)} target="_blank" prefetch={false} className="link">
                    {kind === "trace" ? "Trace" : "Conversation"} {id}
                  </Link>
                )}
                : {stayingInWords({ kind, id, ...place })}
              </li>
            ))}
            {staying.more_places > 0 && <li>and {formatCount(staying.more_places)} more</li>}
          </ul>
        </Notice>
      )}
      <input type="hidden" name="who" value={who} />
      <Submit variant="secondary" name="reach" value={isChosen ? "" : "everywhere"}>
        {isChosen ? "Preview only what is theirs alone" : "Preview erasing these too"}
      </Submit>
    </ActionForm>
  );
}

function NextStep({
  who,
  reach,
  workspace,
  hasSecondAdmin,
  done,
}: Previewed & Props & { done: () => void }): ReactNode {
  if (!hasSecondAdmin) {
    const options = `--workspace ${workspace}${reach ? ` --reach ${reach}` : ""} --reason 'WHY'`;
    return (
      <>
        <p className="text-sm">
          You are the only admin, so no one here can confirm it. Run this on the server; it is logged as the operator's.
        </p>
        <CodeBlock code={`deedbook erase ${options} -- ${quoted(who)}`} />
      </>
    );
  }
  return (
    <ActionForm action={askToErase} onSuccess={done}>
      <input type="hidden" name="who" value={who} />
      <input type="hidden" name="reach" value={reach ?? ""} />
      <Field label="Reason for erasing" hint="It stays on the certificate, so give a ticket number and not a name.">
        <Input name="reason" required maxLength={1000} autoComplete="off" />
      </Field>
      <Submit variant="danger">Ask a second admin to erase</Submit>
    </ActionForm>
  );
}

function Summary({ preview }: Previewed): ReactNode {
  return (
    <>
      <h3 className="text-lg">This would erase {erasureInWords(preview.counts)}</h3>
      <Facts>
        <Fact label="Customer">{preview.customers.join(", ")}</Fact>
        <ErasureFacts {...preview} />
        <Fact label="What stays">{WHAT_STAYS}</Fact>
      </Facts>
      {previewWarnings(preview).map((warning) => (
        <Notice key={warning} tone="waiting">
          {warning}
        </Notice>
      ))}
    </>
  );
}

/** The preview is posted, so that no customer's address ends up in a URL or a history. */
export function EraseForm(props: Props): ReactNode {
  const [shown, show] = useState<Previewed | "asked">();
  const previewed = shown === "asked" ? undefined : shown;
  const { obstacle, matched, shared } = previewed?.preview ?? {};
  const isEmpty = matched === "nothing" || obstacle?.code === "nothing_left";
  const mustChoose = obstacle?.code === "shared_identifier";
  return (
    <div className="flex flex-col gap-4">
      <ActionForm action={previewWho} onSuccess={show} className="flex flex-wrap items-end gap-2">
        <Field label="Customer id, e-mail address or conversation id" className="flex-1 basis-64">
          <Input name="who" required maxLength={256} autoComplete="off" onChange={() => show(undefined)} />
        </Field>
        <Submit variant="secondary" className="">
          Preview
        </Submit>
      </ActionForm>
      {shown === "asked" && (
        <Notice tone="waiting" role="status" title="Nothing is erased yet">
          Another admin confirms it on the{" "}
          <Link href="/approvals" className="link">
            Approvals
          </Link>{" "}
          page.
        </Notice>
      )}
      {previewed && (
        <section aria-label="Preview" aria-live="polite" className="card flex flex-col gap-3 p-4">
          {!isEmpty && !mustChoose && <Summary {...previewed} />}
          {isEmpty && previewWarnings(previewed.preview).map((warning) => <p key={warning}>{warning}</p>)}
          {!shared && <StayingChoice {...previewed} show={show} />}
          {(shared || (matched === "address" && !previewed.reach)) && <ReachChoice {...previewed} show={show} />}
          {obstacle && !mustChoose && <Notice tone={isEmpty ? "neutral" : "danger"}>{obstacle.message}</Notice>}
          {!obstacle && <NextStep {...previewed} {...props} done={() => show("asked")} />}
        </section>
      )}
    </div>
  );
}
