import { LRUCache } from "lru-cache";
import { randomId } from "@/sdk/src/ids";

/**
 * MCP has no notion of a request, so each distinct call gets a trace. Repeating the call stays in it, and gets the
 * stored result, until another change has been made: after "on" and "off", a second "on" is no repeat.
 */
export class CallTraces {
  private readonly traces = new LRUCache<string, { id: string; done: boolean }>({ max: 1000 });

  traceOf(call: string): string {
    const trace = this.traces.get(call) ?? { id: randomId("tr"), done: false };
    this.traces.set(call, trace);
    return trace.id;
  }

  tookEffect(call: string): void {
    for (const [other, trace] of [...this.traces.entries()]) {
      if (other === call) trace.done = true;
      else if (trace.done) this.traces.delete(other);
    }
  }
}
