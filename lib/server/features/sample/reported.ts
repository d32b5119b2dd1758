import { hash } from "node:crypto";
import type { JsonObject, ReportedEvent } from "@/sdk/src/contract";
import { succeeded, TIMED_OUT } from "./calls";
import type { Call, Visit } from "./visit";

const hashOf = (input: JsonObject): string => `sha256:${hash("sha256", JSON.stringify(input))}`;

/** An action of the bad release's queue worker, which keeps its own approvals and sends no idempotency key. */
export class Reported {
  readonly id: string;
  private readonly jobId: string;
  private attempts = 0;

  constructor(
    private readonly visit: Visit,
    private readonly call: Call,
  ) {
    this.id = visit.newId("act");
    this.jobId = visit.newId("job");
    visit.wait(1, 2);
    this.report({ event_type: "action.proposed", ...visit.intent, ...call, input_hash: hashOf(call.input) });
  }

  report(event: ReportedEvent): void {
    this.visit.report({ action_id: this.id, ...event });
  }

  approve(validForS = 3600): this {
    const { visit, call } = this;
    visit.wait(60, 400);
    this.report({
      event_type: "approval.granted",
      approval_id: visit.newId("apr"),
      approver: { id: visit.dice.pick(visit.cast.approvers).id, role: "approver" },
      policy_rule: "refunds-need-approval",
      input_hash: hashOf(call.input),
      expires_at: visit.inSeconds(validForS),
    });
    return this;
  }

  attempt(ending: Partial<ReportedEvent>, changes: JsonObject = {}): this {
    const { tool, operation } = this.call;
    const input = { ...this.call.input, ...changes };
    const attempt = { tool, operation, attempt_id: `att_0${++this.attempts}`, job_id: this.jobId };
    const retry_reason = this.attempts > 1 ? "the queue redelivered the job" : undefined;
    const request = { input, input_hash: hashOf(input), destination: `${tool}.example.com`, timeout_ms: 10_000 };
    this.visit.wait(1, 3);
    this.report({ event_type: "tool.attempt.started", ...attempt, ...request, retry_reason });
    this.visit.wait(ending.result === "timeout_unknown" ? 10 : 0.5);
    this.report({ event_type: "tool.attempt.finished", ...attempt, ...ending });
    return this;
  }

  /** The worker gives up after ten seconds, so it mostly learns of an effect only from the provider's notice. */
  attemptInHaste(reference: string): this {
    if (this.visit.dice.chance(25)) return this.attempt(succeeded(reference));
    this.attempt(TIMED_OUT);
    this.visit.wait(20, 60);
    this.report({ event_type: "effect.confirmed", attempt_id: "att_01", external_reference: reference });
    return this;
  }

  /** The agent tells the customer that it is done, whatever became of it. */
  announce(text: string, reference?: string): void {
    this.report({ event_type: "receipt.issued", text, external_reference: reference });
    this.visit.agentSays(text);
  }
}
