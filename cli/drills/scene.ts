import { randomBytes } from "node:crypto";
import { inspect, isDeepStrictEqual } from "node:util";
import { decide } from "@/lib/server/core/gate";
import type { PersonCaller } from "@/lib/server/platform/caller";
import { type Context, Deedbook, type Outcome } from "@/sdk/src";
import type { Page, ReportedEvent } from "@/sdk/src/contract";
import type { FakeProvider } from "@/sdk/src/testing";
import { Transport } from "@/sdk/src/transport";
import type { Ground } from "./ground";
import { type RefundInput, stripeRefund } from "./refunds";

export interface Drill {
  title: string;
  /** How many refunds the provider's books must show afterwards. */
  refunds: number;
  /** It erases its own ids, so it looks them up itself, beforehand. */
  erases?: boolean;
  play(scene: Scene): Promise<void>;
}

export function expectThat(what: string, actual: unknown, expected: unknown): void {
  if (isDeepStrictEqual(actual, expected)) return;
  throw new Error(`${what}: expected ${inspect(expected)}, but got ${inspect(actual)}.`);
}

/** Checks an outcome's status, and gives its action's id. */
export function expectOutcome(what: string, outcome: Outcome<unknown>, status: Outcome<unknown>["status"]): string {
  expectThat(`${what} ("${outcome.message}")`, outcome.status, status);
  return outcome.action_id ?? "";
}

/** One drill's customer, agent and provider. */
export class Scene {
  readonly context: Context &
    Required<Pick<Context, "conversation_id" | "trace_id" | "job_id" | "run_id" | "customer_id">>;
  /** $12.00, which a rule allows. */
  readonly input: RefundInput;
  readonly deedbook: Deedbook;
  readonly refund: ReturnType<typeof stripeRefund>;
  /** The body of every request that the SDK has sent to Deedbook. */
  readonly wire: string[] = [];
  readonly api: Transport;

  constructor(
    readonly ground: Ground,
    readonly provider: FakeProvider,
    number: number,
  ) {
    const tag = `drill${number}_${randomBytes(4).toString("hex")}`;
    this.context = {
      conversation_id: `conv_${tag}`,
      trace_id: `tr_${tag}`,
      job_id: `job_${tag}`,
      run_id: `run_${tag}`,
      customer_id: `cus_${tag}`,
      agent: { id: "support-agent", version: "1.0.0" },
    };
    this.input = { payment_id: `pi_${tag}`, amount: 1200, currency: "USD" };
    const listening: typeof fetch = (url, request) => {
      this.wire.push(String(request?.body ?? ""));
      return fetch(url, request);
    };
    this.deedbook = new Deedbook({ ...ground.connection, mode: "gate", fetch: listening });
    this.refund = stripeRefund(this.deedbook, provider);
    this.api = new Transport({ ...ground.connection, timeoutMs: 30_000, fetch });
  }

  /** The approver has no account, so that the drills leave nobody behind who could sign in. */
  async approve(actionId: string): Promise<void> {
    const { workspace } = this.ground.operator;
    const who = { id: "drill-approver", email: "drill-approver@example.com", holds: ["approver"], groups: [] } as const;
    const approver: PersonCaller = { kind: "person", workspace, ...who };
    const { input_hash } = await this.deedbook.action(actionId);
    await decide(approver, actionId, { decision: "approved", input_hash });
  }

  /** The trace's events, oldest first, as any member reads them. */
  async events(type?: ReportedEvent["event_type"]): Promise<ReportedEvent[]> {
    await this.deedbook.flush();
    const query = `trace_id=${this.context.trace_id}&order=asc&limit=500${type ? `&event_type=${type}` : ""}`;
    return (await this.api.get<Page<ReportedEvent>>(`/events?${query}`)).items;
  }

  async refusals(): Promise<unknown[]> {
    return (await this.events("tool.attempt.refused")).map(({ code }) => code);
  }

  async tracesFoundBy(id: string): Promise<unknown[]> {
    const { items } = await this.api.get<Page<{ trace_id: string | null }>>(`/lookup?q=${encodeURIComponent(id)}`);
    return [...new Set(items.flatMap(({ trace_id }) => trace_id ?? []))];
  }

  /** The conversation, the job and each of the provider's transactions lead to this trace and no other. */
  async expectOneTrace(): Promise<void> {
    const { conversation_id, job_id, trace_id } = this.context;
    await this.deedbook.flush();
    for (const id of [conversation_id, job_id, ...this.provider.refunds.map((refund) => refund.id)]) {
      expectThat(`The traces that ${id} leads to`, await this.tracesFoundBy(id), [trace_id]);
    }
  }

  async expectNowhere(secrets: Record<string, string>): Promise<void> {
    const logged = JSON.stringify(await this.events());
    for (const [name, secret] of Object.entries(secrets)) {
      expectThat(`${name} on the wire`, this.wire.join().includes(secret), false);
      expectThat(`${name} in the log`, logged.includes(secret), false);
    }
  }
}
