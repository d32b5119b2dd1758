import { LRUCache } from "lru-cache";
import { randomId } from "@/sdk/src/ids";

/**
 * MCP has no notion of a request, so each distinct call gets a trace. Repeating the call stays in it, and gets the
 * stored result, until a later change has been made: after "on" and "off", a second "on" is no repeat.
 */
export class CallTraces {
  private readonly traces = new LRUCache<string, { id: string; began: number; ended?: number }>({ max: 1000 });
  private step = 0;

  traceOf(call: string): string {
    const trace = this.traces.get(call) ?? { id: randomId("tr"), began: this.step++ };
    this.traces.set(call, trace);
    return trace.id;
  }

  /** Calls that overlapped are not later than each other, whichever ends first. */
  tookEffect(call: string): void {
    const own = this.traces.get(call);
    if (!own) return;
    own.ended ??= this.step++;
    for (const [other, { ended }] of [...this.traces.entries()]) {
      if (ended !== undefined && ended < own.began) this.traces.delete(other);
    }
  }
}
