import type { ReactNode } from "react";
import { reopenRequest } from "@/app/w/[workspace]/approvals/actions";
import { ResolveForm } from "@/components/approvals/resolve-form";
import { RevealEvidence } from "@/components/evidence/reveal-evidence";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { ButtonLink } from "@/components/ui/button";
import { CopyId } from "@/components/ui/copy";
import { Disclosure } from "@/components/ui/disclosure";
import { Fact, Facts } from "@/components/ui/facts";
import type { Action } from "@/lib/domain/action";
import { ofType } from "@/lib/domain/envelope";
import { outcomeQuestionOf } from "@/lib/domain/story/outcome-question";
import { type Deed, firstSaid, ownEvents } from "@/lib/domain/story/record";
import { clipped } from "@/lib/domain/words";
import { links } from "@/lib/links";
import { type Caller, can } from "@/lib/server/platform/caller";
import type { Json } from "@/sdk/src/contract";
import { OpenRawEvent } from "./raw-events";

const MOST_FIELDS = 30;

const IDS = {
  run_id: "Run",
  job_id: "Job",
  external_request_id: "Outside request",
  idempotency_key: "Idempotency key",
  credential_id: "Credential",
} as const;

function fieldsOf(input: Json | undefined): [name: string, text: string][] {
  if (input === undefined) return [];
  const fields =
    input && typeof input === "object" && !Array.isArray(input) ? Object.entries(input) : [["input", input] as const];
  return fields
    .slice(0, MOST_FIELDS)
    .map(([name, value]) => [name, clipped(typeof value === "string" && value ? value : JSON.stringify(value), 400)]);
}

function Particulars({ deed }: { deed: Deed }): ReactNode {
  const { id, action, events } = deed;
  const policyVersion = ownEvents(deed)
    .filter(ofType("policy.decided"))
    .findLast(({ envelope }) => envelope.policy_version)?.envelope.policy_version;
  const ids = Object.entries(IDS).map(([field, label]) => [label, firstSaid(events, field as keyof typeof IDS)]);
  const large = events.find(({ leftOutBytes }) => leftOutBytes !== undefined);
  return (
    <Facts>
      <Fact label="Not loaded">
        {large && <OpenRawEvent seq={large.envelope.seq}>Open its event with the large payload</OpenRawEvent>}
      </Fact>
      {fieldsOf(firstSaid(ownEvents(deed), "input")).map(([name, text]) => (
        <Fact key={name} label={<span className="font-mono text-xs">{name}</span>}>
          {text}
        </Fact>
      ))}
      <Fact label="The agent's summary">{firstSaid(events, "input_summary")}</Fact>
      <Fact label="Policy version">{policyVersion}</Fact>
      <Fact label="Model">{action.agent?.model}</Fact>
      <Fact label="Prompt version">{action.agent?.prompt_version}</Fact>
      {[["Action", id], ...ids, ["Payload hash", action.inputHash]].map(([label, value]) => (
        <Fact key={label} label={label}>
          {value && <CopyId id={value} length={36} />}
        </Fact>
      ))}
    </Facts>
  );
}

const canReopen = ({ gated, state, stopped }: Action): boolean =>
  gated && (state === "expired" || (state === "failed" && stopped));

/** Under an action's sentences: its fields, and what this reader can do about it. */
export function ActionFooter({ caller, deed }: { caller: Caller; deed: Deed | undefined }): ReactNode {
  if (!deed) return null;
  const { id, action } = deed;
  const question = outcomeQuestionOf(deed);
  return (
    <div className="mt-3 flex flex-col gap-3 sm:pl-26">
      <Disclosure summary="Input and ids" className="print:details-content:[content-visibility:visible]">
        <Particulars deed={deed} />
      </Disclosure>
      <div className="flex flex-wrap gap-2 empty:hidden print:hidden">
        {action.gated && action.state === "awaiting_approval" && (
          <ButtonLink href={links.approval(id)} variant={can(caller, "approvals:decide") ? "primary" : "secondary"}>
            Open the request
          </ButtonLink>
        )}
        {canReopen(action) && can(caller, "actions:reopen") && (
          <ActionForm action={reopenRequest}>
            <Submit name="id" value={id} variant="secondary">
              Ask for a fresh decision
            </Submit>
          </ActionForm>
        )}
        {can(caller, "evidence:read") && <RevealEvidence actionId={id} />}
      </div>
      {question && can(caller, "actions:resolve") && <ResolveForm {...question} />}
      {question && !question.earlier && !can(caller, "actions:resolve") && (
        <p className="rounded-md border border-dashed border-line-strong p-3 text-sm text-muted print:hidden">
          An approver or someone in finance can record here whether it happened.
        </p>
      )}
    </div>
  );
}
