import { randomId } from "@/sdk/src/ids";

const MOST_CALLS = 1000;

/**
 * MCP has no notion of a request, so each distinct call gets a trace. Repeating the call stays in it, and gets the
 * stored result, until a later change has been made: after "on" and "off", a second "on" is no repeat.
 */
export class CallTraces {
  private readonly traces = new Map<string, { id: string; began: number; ended?: number }>();
  private step = 0;

  traceOf(call: string): string {
    const trace = this.traces.get(call) ?? { id: randomId("tr"), began: this.step++ };
    this.traces.delete(call);
    this.traces.set(call, trace);
    const [oldest = call] = this.traces.keys();
    if (this.traces.size > MOST_CALLS) this.traces.delete(oldest);
    return trace.id;
  }

  /** Calls that overlapped are not later than each other, whichever ends first. */
  tookEffect(call: string): void {
    const own = this.traces.get(call);
    if (!own) return;
    own.ended ??= this.step++;
    for (const [other, { ended }] of this.traces) {
      if (ended !== undefined && ended < own.began) this.traces.delete(other);
    }
  }

  /** A model cannot reopen an action, so after a refusal or an expiry the same call is a new one. */
  cameToNothing(call: string): void {
    this.traces.delete(call);
  }
}
