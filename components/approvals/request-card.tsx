import type { ReactNode } from "react";
import { reopenRequest, withdrawApproval } from "@/app/w/[workspace]/approvals/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { CopyId } from "@/components/ui/copy";
import { Fact, Facts } from "@/components/ui/facts";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { StateBadge } from "@/components/ui/state-badge";
import { RelativeTime } from "@/components/ui/time";
import { formatMoney } from "@/lib/domain/money";
import { listed, plural, spaced } from "@/lib/domain/words";
import { links } from "@/lib/links";
import type { Card } from "@/lib/server/features/approvals/card";
import { Others, Part } from "./card-parts";
import { CoveredField } from "./covered-field";
import { DecisionBar } from "./decision-bar";
import { FieldValue } from "./field-value";
import { Totals } from "./totals";

function Quotes({ texts }: { texts: string[] }): ReactNode {
  return [...new Set(texts)].map((text) => (
    <blockquote key={text} className="mt-1.5 border-l-2 border-line-strong pl-3 whitespace-pre-wrap wrap-anywhere">
      {text}
    </blockquote>
  ));
}

function WhatWasRead({ facts }: { facts: Card["record"] }): ReactNode {
  return (
    <Facts className="items-baseline">
      {facts.map(({ fact, seqs, fields }) =>
        seqs.length === 0 ? (
          <Fact key={fact} label={fact}>
            <span className="text-muted">Nothing: no such result was found in this conversation</span>
          </Fact>
        ) : (
          fields.map(({ path, value }) => (
            <Fact key={`${fact}.${path}`} label={path ? `${fact}.${path}` : fact}>
              <FieldValue value={value} />
            </Fact>
          ))
        ),
      )}
    </Facts>
  );
}

function Warnings({ card: { twins, denied, changes, holds, unstaffed, lacking } }: { card: Card }): ReactNode {
  return (
    <>
      {holds.pauses.map(({ id, holds: what, denies }) => (
        <Notice key={id} tone={denies ? "danger" : "waiting"} title={`Paused: ${what}`} className="mt-4">
          {denies
            ? "Even if it is approved, this cannot run until someone resumes."
            : "Approving lets this one run. The pause stays for the rest."}
        </Notice>
      ))}
      {unstaffed.length > 0 && (
        <Notice tone="danger" title={`Nobody in ${listed(unstaffed)} can approve this`} className="mt-4">
          It waits until an admin adds an approver to that group, under Settings, Members.
        </Notice>
      )}
      {lacking > 0 && unstaffed.length === 0 && (
        <Notice tone="danger" title="Too few people can approve this" className="mt-4">
          It waits until an admin adds {plural(lacking, "more approver")}, under Settings, Members.
        </Notice>
      )}
      {twins.length > 0 && (
        <Notice tone="waiting" title="This may be a duplicate" className="mt-4">
          <Others actions={twins} />
        </Notice>
      )}
      {denied.length > 0 && (
        <Notice tone="waiting" title="Something similar was just denied" className="mt-4">
          <Others actions={denied} />
        </Notice>
      )}
      {changes && (
        <Notice tone="waiting" title="This replaces an earlier request" className="mt-4">
          {changes.length === 0 && <p>What changed is in a field that is masked or not stored.</p>}
          <Facts>
            {changes.map(({ name, was, now }) => (
              <Fact key={name} label={name}>
                <del className="text-muted">
                  <FieldValue value={was} />
                </del>
                {" → "}
                <ins className="font-semibold no-underline">
                  <FieldValue value={now} />
                </ins>
              </Fact>
            ))}
          </Facts>
        </Notice>
      )}
    </>
  );
}

function whoDecides({ action: { approvals, state }, approvedBy, groups, escalation }: Card): ReactNode {
  const given = approvedBy.length > 0 ? `Approved by ${listed(approvedBy)}.` : "";
  const missing = approvals.needed - approvals.given;
  if (state !== "awaiting_approval") return given || undefined;
  const needs = given ? plural(missing, "more approver") : plural(missing, "approver", "different approvers");
  return (
    <>
      {given} Needs {needs}
      {groups.length > 0 && ` from ${listed(groups)}`}.
      {escalation && (
        <>
          {" "}
          Opens to {escalation.to} too, <RelativeTime at={escalation.at} />.
        </>
      )}
    </>
  );
}

function Footer({ card }: { card: Card }): ReactNode {
  const { action, cannotDecide, hasApproved, canWithdraw, canReopen } = card;
  const id = action.action_id;
  if (!cannotDecide && !hasApproved) {
    const amount = card.expectsAmount && action.amount ? `${formatMoney(action.amount)} ` : "";
    const request = {
      id,
      inputHash: action.input_hash ?? "",
      consequence: action.consequence ?? card.tool,
      noun: amount + spaced(action.kind ?? "call"),
      lifts: card.holds.lifts,
      cannotApprove: card.cannotApprove,
      twinIds: card.twins.map((twin) => twin.id),
      editable: card.fields.filter((field) => field.editable),
    };
    return <DecisionBar request={request} />;
  }
  return (
    <div className="flex flex-wrap items-center justify-between gap-3 text-sm">
      <p>
        {cannotDecide ?? "You have approved this. Someone else must too."}{" "}
        {action.successor_id && (
          <Link href={links.approval(action.successor_id)} className="link">
            Open the newer one
          </Link>
        )}
      </p>
      {(canWithdraw || canReopen) && (
        <ActionForm action={canWithdraw ? withdrawApproval : reopenRequest}>
          <input type="hidden" name="id" value={id} />
          <Submit variant="secondary">{canWithdraw ? "Withdraw my approval" : "Ask again"}</Submit>
        </ActionForm>
      )}
    </div>
  );
}

export function RequestCard({ card }: { card: Card }): ReactNode {
  const { action, fields } = card;
  const id = action.action_id;
  const waiting = action.state === "awaiting_approval";
  const counted = card.holds.totals.flatMap(({ passed, newest }) => (passed ? newest.map((other) => other.id) : []));
  const unhashed = fields.filter((field) => !field.hashed).map(({ name }) => name);
  return (
    <article aria-label="The open request" className="card">
      <header className="px-4 py-5 sm:px-6">
        <div className="flex flex-wrap items-center justify-between gap-2 text-sm text-muted">
          <StateBadge state={action.state} />
          {waiting && action.expires_at && (
            <span>
              Expires <RelativeTime at={action.expires_at} />
            </span>
          )}
        </div>
        {card.expectsAmount && (
          <p className="mt-3 text-3xl font-semibold tracking-tight">
            {action.amount ? formatMoney(action.amount) : "Amount unknown"}
          </p>
        )}
        <h2 className="mt-2 text-lg wrap-anywhere">
          {action.consequence ?? `A call of ${card.tool}, whose details were erased`}
        </h2>
        {action.reason && <p className="mt-1 text-sm text-muted wrap-anywhere">{action.reason}</p>}
        <Warnings card={card} />
      </header>

      {card.customersWords.length > 0 && (
        <Part title="The customer wrote">
          <Quotes texts={card.customersWords} />
        </Part>
      )}

      <Part title="Exactly what will run">
        <Facts className="items-baseline">
          <Fact label="tool">
            <FieldValue value={card.tool} />
          </Fact>
          {fields
            .filter((field) => field.hashed)
            .map((field) => (
              <Fact key={field.place.join()} label={field.name}>
                {field.covered && !card.cannotDecide && !card.cannotApprove ? (
                  <CoveredField id={id} field={field} />
                ) : (
                  <FieldValue value={field.value} />
                )}
              </Fact>
            ))}
        </Facts>
        {unhashed.length > 0 && (
          <p className="mt-2 text-xs text-muted wrap-anywhere">
            Outside the hash, and free to change: {listed(unhashed)}.
          </p>
        )}
      </Part>

      {card.record.length > 0 && (
        <Part title="What the record says">
          <WhatWasRead facts={card.record} />
        </Part>
      )}

      {card.holds.totals.length > 0 && (
        <Part title="Where the totals stand">
          <Totals totals={card.holds.totals} />
        </Part>
      )}

      {card.agentsWords.length > 0 && (
        <Part title="The agent's own words, unchecked">
          <Quotes texts={card.agentsWords} />
        </Part>
      )}

      {card.onTarget.some((other) => !counted.includes(other.id)) && (
        <Part title="Other actions on the same target">
          <Others actions={card.onTarget} />
        </Part>
      )}

      <Part title="The request">
        <Facts>
          <Fact label="Agent">{card.agent}</Fact>
          <Fact label="Customer">{card.customer}</Fact>
          <Fact label="On behalf of">{card.onBehalfOf}</Fact>
          <Fact label="Amount, as the agent says">
            {!card.expectsAmount && action.amount && formatMoney(action.amount)}
          </Fact>
          <Fact label="Rule or limit">{action.policy_rule}</Fact>
          <Fact label="Who decides">{whoDecides(card)}</Fact>
          <Fact label="Payload hash">{action.input_hash && <CopyId id={action.input_hash} />}</Fact>
          <Fact label="More">
            <Link href={links.action(id)} prefetch={false} className="link">
              The trace
            </Link>
            {action.conversation_id && (
              <Link href={links.conversation(action.conversation_id)} prefetch={false} className="link ml-4">
                The conversation
              </Link>
            )}
          </Fact>
        </Facts>
      </Part>

      <footer className="sticky bottom-0 rounded-b-md border-t bg-surface px-4 py-3 sm:px-6">
        <Footer card={card} />
      </footer>
    </article>
  );
}
