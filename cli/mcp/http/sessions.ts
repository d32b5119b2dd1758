import type { Transport } from "@modelcontextprotocol/server";
import { describeError } from "@/sdk/src/errors";
import type { Audience } from "../conversations";
import type { GateSettings } from "../gate";
import { McpProxy } from "../proxy";
import type { Connect } from "../transports";
import { type Caller, Refused } from "./callers";

interface Session<Front> {
  front: Front;
  proxy: McpProxy;
  started: Promise<unknown>;
  owner: string;
  seenAt: number;
}

const IDLE_MS = 60 * 60_000;
/** Many clients never end their sessions, so when there is no room, one that has been quiet this long gives way. */
const QUIET_MS = 60_000;

/** The proxies that a listener runs. Each has a process of the server, or a session with it, to itself. */
export class Sessions {
  private readonly open = new Map<string, Session<Transport>>();
  private readonly unfinished = new Set<Promise<unknown>>();
  private readonly sweep = setInterval(() => this.endQuiet(IDLE_MS, Infinity), QUIET_MS).unref();

  constructor(
    private readonly connect: Connect,
    private readonly settings: GateSettings,
    private readonly most: number,
  ) {}

  /** The front of a session, if it is this caller's and of this kind. */
  find<Front extends Transport>(id: string, caller: Caller, kind: new () => Front): Promise<Front> | undefined {
    const session = this.open.get(id);
    if (session?.owner !== caller.id) return undefined;
    const { front, started } = session;
    session.seenAt = Date.now();
    return front instanceof kind ? started.then(() => front) : undefined;
  }

  async add<Front extends Transport>(id: string, caller: Caller, front: Front, audience: Audience): Promise<Front> {
    if (this.open.size >= this.most) this.endQuiet(QUIET_MS, 1);
    if (this.open.size >= this.most) throw new Refused(503, `All ${this.most} sessions of this proxy are in use.`);
    const proxy = new McpProxy(front, this.connect, { ...this.settings, deedbook: caller.deedbook, audience });
    const started = proxy.start().catch((error) => {
      this.settings.warn(describeError(error));
      throw new Refused(502, "The MCP server could not be started.");
    });
    this.open.set(id, { front, proxy, started, owner: caller.id, seenAt: Date.now() });
    const forget = () => {
      this.unfinished.delete(life);
      if (this.open.get(id)?.proxy === proxy) this.open.delete(id);
    };
    const life = started.then(() => proxy.ended).then(forget, forget);
    this.unfinished.add(life);
    await started;
    return front;
  }

  /** Its place is free at once, though its calls run to their end. */
  end(id: string): void {
    const session = this.open.get(id);
    this.open.delete(id);
    session?.started.then(() => session.front.close()).catch(() => {});
  }

  /** Resolves once every call has been reported. */
  async close(): Promise<void> {
    clearInterval(this.sweep);
    for (const id of this.open.keys()) this.end(id);
    await Promise.all(this.unfinished);
  }

  private endQuiet(quietMs: number, howMany: number): void {
    const quiet = [...this.open].filter(([, { proxy, seenAt }]) => !proxy.isBusy && Date.now() - seenAt >= quietMs);
    for (const [id] of quiet.sort(([, a], [, b]) => a.seenAt - b.seenAt).slice(0, howMany)) this.end(id);
  }
}
