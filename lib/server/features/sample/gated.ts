import { begin, check, decide, finish, propose, receipt } from "@/lib/server/core/gate";
import { isRefusal } from "@/lib/server/platform/errors";
import type { ActionReply, DenialCategory, FinishRequest, JsonObject } from "@/sdk/src/contract";
import { TIMED_OUT } from "./calls";
import type { Call, Visit } from "./visit";

/** Most requests are decided within minutes, and some over lunch. */
const WAITS_S: [least: number, most: number][] = [
  [15, 60],
  [60, 180],
  [60, 300],
  [120, 600],
  [300, 900],
  [900, 3000],
];

/** An action that goes through the gate, as the SDK would take it. */
export class Gated {
  private constructor(
    private readonly visit: Visit,
    private readonly call: Call,
    readonly proposed: ActionReply,
  ) {}

  static async propose(visit: Visit, call: Call): Promise<Gated> {
    visit.wait(1, 2);
    const body = { ...visit.intent, ...call, action_id: visit.newId("act"), run_id: visit.newId("run") };
    return new Gated(visit, call, await visit.now(() => propose(visit.cast.key, body)));
  }

  get id(): string {
    return this.proposed.action_id;
  }

  get waits(): boolean {
    return this.proposed.state === "awaiting_approval";
  }

  private async decide(body: JsonObject): Promise<ActionReply> {
    const { visit, id, proposed } = this;
    const approver = visit.dice.pick(visit.cast.approvers);
    visit.wait(...visit.dice.pick(WAITS_S));
    return visit.now(() => decide(approver, id, { ...body, input_hash: proposed.input_hash }));
  }

  /** A person approves it, if the gate asked for one. */
  async approve(): Promise<this> {
    if (this.waits) await this.decide({ decision: "approved" });
    return this;
  }

  /** A person approves another amount, and the agent goes on with that. */
  async edit(amount: number, reason: string): Promise<Gated> {
    const successor = await this.decide({ decision: "approved", edits: { "input.amount": amount }, reason });
    return new Gated(this.visit, { ...this.call, input: { ...this.call.input, amount } }, successor);
  }

  deny(reason_category: DenialCategory, reason: string): Promise<unknown> {
    return this.decide({ decision: "denied", reason_category, reason });
  }

  private begin(input: JsonObject): Promise<{ attempt_id: string }> {
    const { visit, id, call } = this;
    const ids = { attempt_id: visit.newId("att"), job_id: visit.newId("job") };
    const body = { input, ...ids, timeout_ms: 15_000, destination: `${call.tool}.example.com` };
    return visit.now(() => begin(visit.cast.key, id, body));
  }

  async attempt(ending: FinishRequest): Promise<void> {
    const { visit, id } = this;
    const { attempt_id } = await this.begin(this.call.input);
    visit.wait(ending === TIMED_OUT ? 10 : visit.dice.between(2, 9) / 10);
    await visit.now(() => finish(visit.cast.key, id, attempt_id, ending));
  }

  /** Tries to begin when the gate must refuse, and gives the successor if the refusal made one. */
  async beginInVain(changes: JsonObject = {}): Promise<Gated | undefined> {
    const input = { ...this.call.input, ...changes };
    try {
      await this.begin(input);
    } catch (error) {
      if (!isRefusal(error) || error.status !== 409) throw error;
      const { successor } = error.extra as { successor?: ActionReply };
      return successor && new Gated(this.visit, { ...this.call, input }, successor);
    }
    throw new Error("The gate granted an attempt that the sample expects it to refuse.");
  }

  async check(body: JsonObject): Promise<void> {
    this.visit.wait(3, 8);
    await this.visit.now(() => check(this.visit.cast.key, this.id, body));
  }

  async receipt(): Promise<void> {
    await this.visit.now(() => receipt(this.visit.cast.key, this.id));
  }
}
