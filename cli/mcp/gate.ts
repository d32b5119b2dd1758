import { setTimeout as sleep } from "node:timers/promises";
import type { CallToolRequest, CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { canonicalJson } from "@/lib/log/canonical";
import type { Attempt, CallOptions, Deedbook, GuardOptions, Json } from "@/sdk/src";
import { derivedId } from "@/sdk/src/ids";
import { withoutPaths } from "@/sdk/src/paths";
import type { ToolConfig } from "@/sdk/src/tool-rules";
import { errorResult, holdsRoundedInteger, outputOf, resultOf, verdictOfError, verdictOfResult } from "./results";
import { askStatusTool, type StatusTool } from "./status-tool";
import { CallTraces } from "./traces";
import { RpcError, type Upstream } from "./upstream";

export interface GateSettings {
  conversationId: string;
  /** The catalogue's `tool` for this whole server. Each MCP tool is then an `operation`. */
  server?: string;
  waitMs: number;
  timeoutMs: number;
  /** A call that is still running by then is answered "pending", ahead of the client's own timeout. */
  replyWithinMs: number;
}

type Params = CallToolRequest["params"];

const STILL_RUNNING = "Deedbook: pending. It is still running. Make the same call again to get its result.";

function identityOf(name: string, input: Json, entry: ToolConfig | undefined): string {
  const unhashed = Object.entries(entry?.fields ?? {}).filter(
    ([, rule]) => rule === "volatile" || rule === "credential",
  );
  return derivedId(
    "call",
    name,
    canonicalJson(
      withoutPaths(
        input,
        "input",
        unhashed.map(([path]) => path),
      ),
    ),
  );
}

/** Puts each `tools/call` of one session through the gate. */
export class McpGate {
  agent: CallOptions["agent"];
  private readonly traces = new CallTraces();
  private readonly running = new Set<Promise<unknown>>();

  constructor(
    private readonly deedbook: Deedbook,
    private readonly upstream: Upstream,
    private readonly settings: GateSettings,
  ) {}

  call(params: Params, signal: AbortSignal): Promise<CallToolResult> {
    if (holdsRoundedInteger(params.arguments)) {
      return Promise.resolve(
        errorResult("Deedbook: not run. Send an integer past 2^53 as a string, or it is rounded."),
      );
    }
    return this.deedbook.mode === "observe" ? this.track(this.observe(params, signal)) : this.gate(params, signal);
  }

  /** Resolves once every call has been reported. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.running);
    await this.deedbook.flush();
  }

  private async observe(params: Params, signal: AbortSignal): Promise<CallToolResult> {
    let own: CallToolResult = { content: [] };
    const run = async () => {
      own = (await this.upstream.callTool(params, signal)) as CallToolResult;
      return outputOf(own);
    };
    const options = { classify: () => verdictOfResult(own, true), classifyError: verdictOfError };
    await this.deedbook.observe(this.nameOf(params), run, options)(params.arguments ?? {}, this.contextOf(params));
    return own;
  }

  private async gate({ task, ...params }: Params, signal: AbortSignal): Promise<CallToolResult> {
    const { waitMs, timeoutMs, replyWithinMs } = this.settings;
    const name = this.nameOf(params);
    const entry = await this.deedbook.catalogued(name);
    const isRead = entry?.kind === "read";
    const input = (params.arguments ?? {}) as Json;
    const identity = identityOf(params.name, input, entry);
    let own: CallToolResult | undefined;
    let ownError: RpcError | undefined;

    const run = async (final: Json, { idempotencyKey, metadata }: Attempt) => {
      own = ownError = undefined;
      const _meta = {
        ...params._meta,
        "deedbook/idempotency_key": idempotencyKey,
        "deedbook/action_id": metadata.action_id,
      };
      const sent = this.upstream.callTool({ ...params, arguments: final, _meta }, isRead ? signal : undefined);
      own = (await sent.catch((error) => {
        if (error instanceof RpcError) ownError = error;
        throw error;
      })) as CallToolResult;
      return outputOf(own);
    };
    const statusTool = entry?.check as StatusTool | undefined;
    const options: GuardOptions<Json, Json> = {
      waitMs,
      timeoutMs,
      maxAttempts: isRead ? 1 : undefined,
      classify: () => own && verdictOfResult(own, isRead),
      classifyError: verdictOfError,
      check: statusTool && ((final, inquiry) => askStatusTool(this.upstream, statusTool, final, inquiry)),
    };
    const context = this.contextOf(params);
    context.trace_id ??= isRead ? undefined : this.traces.traceOf(identity);

    const answer = this.deedbook
      .guard(
        name,
        run,
        options,
      )(input, { ...context, signal })
      .then((outcome) => {
        if (outcome.status === "done" && !isRead) this.traces.tookEffect(identity);
        if (outcome.status !== "failed" && !(isRead && outcome.status === "unknown")) return resultOf(outcome, own);
        if (ownError && !own) throw ownError;
        return own?.isError ? own : resultOf(outcome, own);
      });
    this.track(answer);
    return isRead ? answer : Promise.race([answer, sleep(replyWithinMs, errorResult(STILL_RUNNING), { ref: false })]);
  }

  private track<Value>(work: Promise<Value>): Promise<Value> {
    const forget = () => this.running.delete(work);
    this.running.add(work);
    work.then(forget, forget);
    return work;
  }

  private nameOf({ name }: Params) {
    const { server } = this.settings;
    return server ? { tool: server, operation: name } : { tool: name };
  }

  /** A client that knows its conversation, request or customer may say so in `_meta`. */
  private contextOf({ _meta }: Params): CallOptions {
    const given = (name: string) => {
      const value = _meta?.[`deedbook/${name}`];
      return typeof value === "string" ? value : undefined;
    };
    return {
      conversation_id: given("conversation_id") ?? this.settings.conversationId,
      trace_id: given("trace_id"),
      customer_id: given("customer_id"),
      on_behalf_of: given("on_behalf_of"),
      agent: this.agent,
    };
  }
}
