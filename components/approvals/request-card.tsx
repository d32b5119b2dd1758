import type { ReactNode } from "react";
import { TicketLink } from "@/components/helpdesk/ticket-link";
import { CopyId } from "@/components/ui/copy";
import { Fact, Facts } from "@/components/ui/facts";
import { Link } from "@/components/ui/link";
import { StateBadge } from "@/components/ui/state-badge";
import { RelativeTime } from "@/components/ui/time";
import { formatMoney } from "@/lib/domain/money";
import { fieldWords } from "@/lib/domain/rule-sentences";
import { capitalize, listed, plural } from "@/lib/domain/words";
import { links } from "@/lib/links";
import type { Card } from "@/lib/server/features/approvals/card";
import { CardFooter } from "./card-footer";
import { Others, Part } from "./card-parts";
import { FieldValue } from "./field-value";
import { Folded } from "./folded";
import { Payload } from "./payload";
import { Totals } from "./totals";
import { WarningBadges, Warnings } from "./warnings";

function Quotes({ texts }: { texts: string[] }): ReactNode {
  return [...new Set(texts)].map((text) => (
    <blockquote key={text} className="mt-2 border-l-2 border-line-strong pl-3 text-sm">
      <Folded text={text} length={500}>
        {(start) => <p className="whitespace-pre-wrap wrap-anywhere">{start}</p>}
      </Folded>
    </blockquote>
  ));
}

function WhatWasRead({ facts }: { facts: Card["record"] }): ReactNode {
  return (
    <Facts className="items-baseline">
      {facts.map(({ fact, seqs, fields }) =>
        seqs.length === 0 ? (
          <Fact key={fact} label={capitalize(fieldWords(`facts.${fact}`))}>
            <span className="text-muted">Nothing: no such result was found in this conversation</span>
          </Fact>
        ) : (
          fields.map(({ path, value }) => (
            <Fact
              key={`${fact}.${path}`}
              label={capitalize(fieldWords(path ? `facts.${fact}.${path}` : `facts.${fact}`))}
            >
              <FieldValue value={value} />
            </Fact>
          ))
        ),
      )}
    </Facts>
  );
}

function whoDecides({ action: { approvals, state }, approvedBy, deniedBy, groups, escalation }: Card): ReactNode {
  const names = listed(approvedBy);
  const given = names && `Approved by ${names}.`;
  const earlier = names && `${names} had approved it.`;
  if (state === "denied") return `Denied by ${deniedBy ?? "the gate"}. ${earlier}`;
  if (state === "expired" || state === "superseded") return earlier;
  if (state !== "awaiting_approval") return given;
  const missing = approvals.needed - approvals.given;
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

/** What will happen, why a person is asked, and what their yes is bound to. It fits the first screen of a phone. */
function Summary({ card }: { card: Card }): ReactNode {
  const { action } = card;
  const waiting = action.state === "awaiting_approval";
  return (
    <header className="px-4 py-4 sm:px-6">
      <div className="flex flex-wrap items-center gap-1.5 text-sm text-muted">
        <StateBadge state={action.state} />
        <WarningBadges card={card} />
        {waiting && action.expires_at && (
          <span className="ml-auto">
            Expires <RelativeTime at={action.expires_at} />
          </span>
        )}
      </div>
      <div className="mt-2.5 flex flex-wrap items-baseline gap-x-4">
        {card.expectsAmount && (
          <p className="text-3xl font-semibold tracking-tight">
            {action.amount ? formatMoney(action.amount) : "Amount unknown"}
          </p>
        )}
        <Folded text={action.consequence ?? `A call of ${card.tool}, whose details were erased`} length={120}>
          {(start) => (
            <h2 className={card.expectsAmount ? "text-lg wrap-anywhere" : "text-lg font-semibold wrap-anywhere"}>
              {start}
            </h2>
          )}
        </Folded>
      </div>
      <dl className="mt-3 grid gap-x-8 gap-y-2 text-sm @xl:grid-cols-[minmax(0,1fr)_auto]">
        <div>
          <dt className="caption">{waiting ? "Why the gate asked" : "What the gate said"}</dt>
          <dd className="mt-0.5">
            <Folded
              text={card.whyAsked ?? (action.consequence ? "No reason is on record." : "Its reason was erased too.")}
              length={130}
            >
              {(start) => <p className="wrap-anywhere">{start}</p>}
            </Folded>
          </dd>
        </div>
        <div className="flex items-baseline gap-x-3 @xl:block">
          <dt className="caption shrink-0">Payload hash</dt>
          <dd className="min-w-0 @xl:mt-0.5">{action.input_hash && <CopyId id={action.input_hash} length={24} />}</dd>
        </div>
      </dl>
      <Warnings card={card} />
    </header>
  );
}

export function RequestCard({ card }: { card: Card }): ReactNode {
  const { action } = card;
  const counted = card.holds.totals.flatMap(({ passed, newest }) => (passed ? newest.map((other) => other.id) : []));
  return (
    <article aria-label="The open request" className="card @container">
      <Summary card={card} />
      <div className="grid auto-cols-fr @2xl:grid-flow-col">
        <div className="min-w-0">
          <Part title="Exactly what will run">
            <Payload card={card} />
          </Part>
          {card.record.length > 0 && (
            <Part title="What the record says">
              <WhatWasRead facts={card.record} />
            </Part>
          )}
        </div>
        <div className="min-w-0 empty:hidden @2xl:border-l">
          {card.customersWords.length > 0 && (
            <Part title="The customer wrote">
              <Quotes texts={card.customersWords} />
            </Part>
          )}
          {card.agentsWords.length > 0 && (
            <Part title="The agent's own words, unchecked">
              <Quotes texts={card.agentsWords} />
            </Part>
          )}
        </div>
      </div>

      {card.holds.totals.length > 0 && (
        <Part title="Where the totals stand">
          <Totals totals={card.holds.totals} />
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
          <Fact label="Customer">
            {card.customerAlias && (
              <Link href={links.customer(card.customerAlias)} prefetch={false} className="link">
                {card.customer}
              </Link>
            )}
          </Fact>
          <Fact label="On behalf of">{card.onBehalfOf}</Fact>
          <Fact label="Amount, as the agent says">
            {!card.expectsAmount && action.amount && formatMoney(action.amount)}
          </Fact>
          <Fact label="Rule or limit">{action.policy_rule}</Fact>
          <Fact label="Who decides">{whoDecides(card)}</Fact>
          <Fact label="Their reason">{card.deniedBy && action.reason}</Fact>
          <Fact label="More">
            <span className="flex flex-wrap items-center gap-x-4">
              <Link href={links.action(action.action_id)} prefetch={false} className="link">
                The trace
              </Link>
              {action.conversation_id && (
                <Link href={links.conversation(action.conversation_id)} prefetch={false} className="link">
                  The conversation
                </Link>
              )}
              <TicketLink conversationId={action.conversation_id} />
            </span>
          </Fact>
        </Facts>
      </Part>

      <footer className="sticky bottom-0 rounded-b-md border-t bg-surface px-4 py-3 sm:px-6">
        <CardFooter card={card} />
      </footer>
    </article>
  );
}
