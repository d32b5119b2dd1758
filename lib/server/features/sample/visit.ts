import { formatMoney } from "@/lib/domain/money";
import { recordEvents } from "@/lib/server/core/record/record";
import type { KeyCaller, PersonCaller } from "@/lib/server/platform/caller";
import { atTime } from "@/lib/server/platform/clock";
import type { Agent, CommonFields, JsonObject, ReportedEvent } from "@/sdk/src/contract";
import { Dice, type Order } from "./shop";

export interface Cast {
  key: KeyCaller;
  approvers: PersonCaller[];
  support: PersonCaller;
  finance: PersonCaller;
}

export interface Call {
  tool: string;
  operation: string;
  input: JsonObject;
  interpretation?: string;
  compensates?: string;
}

/** One customer's conversation, played against the real write path on a clock of its own. */
export class Visit {
  readonly dice: Dice;
  private readonly conversationId: string;
  private traceId = "";
  private request = "";
  private unsent: ReportedEvent[] = [];

  constructor(
    readonly cast: Cast,
    public order: Order,
    public agent: Agent,
    private time: number,
  ) {
    this.dice = new Dice(order.id);
    this.conversationId = this.newId("conv");
  }

  get price(): string {
    return formatMoney({ minor: this.order.product.price, currency: this.order.customer.currency });
  }

  get context(): CommonFields {
    const { id, tenant } = this.order.customer;
    const ids = { conversation_id: this.conversationId, trace_id: this.traceId, customer_id: id, tenant_id: tenant };
    return { ...ids, agent: this.agent };
  }

  /** What a proposal says of who asked for what. */
  get intent(): CommonFields & { request: string } {
    return { ...this.context, request: this.request, actor: { type: "chatbot", id: this.agent.id } };
  }

  newId(prefix: string): string {
    return `${prefix}_${this.dice.hex(8)}`;
  }

  /** Lets time pass: exactly `seconds`, or up to `most`. */
  wait(seconds: number, most = seconds): void {
    this.time += this.dice.between(seconds * 1000, most * 1000);
  }

  inSeconds(seconds: number): string {
    return new Date(this.time + seconds * 1000).toISOString();
  }

  report(event: ReportedEvent): void {
    this.wait(0.02, 0.2);
    this.unsent.push({ event_id: this.newId("ev"), occurred_at: this.inSeconds(0), ...event });
  }

  /** Each request of the customer starts a trace. */
  customerAsks(...wordings: string[]): void {
    this.traceId = this.newId("tr");
    this.request = this.dice.pick(wordings);
    this.customerSays(this.request);
  }

  /** Work that no customer asked for starts a trace too. */
  startJob(request: string): void {
    this.traceId = this.newId("tr");
    this.request = request;
  }

  customerSays(...wordings: string[]): void {
    this.wait(8, 50);
    this.report({ event_type: "message.recorded", ...this.context, role: "customer", text: this.dice.pick(wordings) });
  }

  agentSays(...wordings: string[]): void {
    this.wait(1, 3);
    this.report({ event_type: "message.recorded", ...this.context, role: "agent", text: this.dice.pick(wordings) });
  }

  /** Sends what has been reported so far. */
  async flush(): Promise<void> {
    const events = this.unsent.splice(0);
    const { rejected } = await atTime(this.time, () => recordEvents(this.cast.key, events));
    if (rejected[0]) throw new Error(`The sample made an event that was rejected: ${rejected[0].message}`);
  }

  /** Makes a call to the server at the conversation's present time. */
  async now<T>(call: () => Promise<T>): Promise<T> {
    await this.flush();
    this.wait(0.02, 0.2);
    return atTime(this.time, call);
  }
}
