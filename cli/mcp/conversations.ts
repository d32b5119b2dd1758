import { LRUCache } from "lru-cache";
import type { Agent, CallOptions } from "@/sdk/src";
import { derivedId } from "@/sdk/src/ids";
import type { Params } from "./protocol";
import { CallTraces } from "./traces";

/** Whom one proxy serves. */
export interface Audience {
  /** The conversation of the calls that name neither one nor a customer. */
  id: string;
  /**
   * `conversation`: the operator has named it. `session`: one client, which may say that it serves several customers.
   * `key`: whoever holds a key, in a revision with no sessions, so nothing tells one customer's calls from another's.
   */
  is: "conversation" | "session" | "key";
}

/** What the transport knows of a call. */
export interface Origin {
  conversation?: string | undefined;
  agent?: Agent | undefined;
}

/** Puts each call in a conversation, so that what was read for one customer is never a fact for another. */
export class Conversations {
  private readonly traces = new LRUCache<string, CallTraces>({ maxSize: 10_000, sizeCalculation: () => 1 });

  constructor(
    private readonly audience: Audience,
    private warnOnce: ((message: string) => void) | undefined,
  ) {}

  /** `identity` is the same for the same call. */
  place({ _meta }: Params, origin: Origin, identity: string): { context: CallOptions; traces: CallTraces } {
    const given = (name: string) => {
      const value = _meta?.[`deedbook/${name}`];
      return typeof value === "string" && value ? value : undefined;
    };
    const { id, is } = this.audience;
    const [customer_id, on_behalf_of] = [given("customer_id"), given("on_behalf_of")];
    const ofCustomer = customer_id && is !== "conversation" ? derivedId("mcp", id, customer_id) : undefined;
    const named = given("conversation_id") ?? origin.conversation ?? ofCustomer;
    const conversation_id = named ?? (is === "key" ? this.apart(identity) : id);

    const speaker = derivedId("speaker", named, customer_id, on_behalf_of);
    const traces = this.traces.get(speaker) ?? new CallTraces();
    this.traces.set(speaker, traces);
    const context = { conversation_id, trace_id: given("trace_id"), customer_id, on_behalf_of, agent: origin.agent };
    return { context, traces };
  }

  /** A conversation for this call and its repeats alone, which still find their approval there. */
  private apart(identity: string): string {
    this.warnOnce?.(
      "A caller has no session and names no conversation, so rules see none of its earlier results. " +
        "It can add ?conversation=ID to the URL.",
    );
    this.warnOnce = undefined;
    return derivedId("mcp", this.audience.id, identity);
  }
}
