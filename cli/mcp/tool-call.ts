import type { GuardOptions, Json, RunningAttempt, Verdict } from "@/sdk/src";
import { isFinal, type Params, type Result, RpcError } from "./protocol";
import { type Nature, readResult, verdictOfError } from "./results";
import { resultOfTask, type Tasks } from "./tasks";
import type { ToolList } from "./tool-list";
import type { Asking, Upstream } from "./upstream";

export interface Server {
  upstream: Upstream;
  tools: ToolList;
  tasks: Tasks;
}

/** An attempt that became a task has this reference, so that a later process can still ask about it. */
export const TASK_REFERENCE = "task:";

export async function callTool({ upstream, tools }: Server, params: Params, asking: Asking): Promise<Result> {
  return upstream.request("tools/call", params, { ...asking, headers: await tools.headersFor(params) });
}

/** One `tools/call` of the client's, as a tool that the SDK can guard. It keeps what the server last said. */
export class ToolCall {
  result: Result | undefined;
  verdict: Verdict | undefined;
  error: RpcError | undefined;
  /** Resolves with the server's handle, if the call becomes a task. */
  readonly task: Promise<Result>;
  private becameTask: (handle: Result) => void = () => {};
  private readonly clientsTurn = new AbortController();

  constructor(
    private readonly server: Server,
    private readonly params: Params,
    readonly nature: Nature,
    private readonly cancel: AbortSignal,
  ) {
    this.task = new Promise((resolve) => {
      this.becameTask = resolve;
    });
  }

  /** Aborts when no further attempt should be made: the client has left, or has something to do first. */
  get signal(): AbortSignal {
    return AbortSignal.any([this.cancel, this.clientsTurn.signal]);
  }

  get classifiers(): Pick<GuardOptions<Json, Json>, "classify" | "classifyError"> {
    return {
      classify: () => this.verdict,
      classifyError: (error) => verdictOfError(error, this.nature),
    };
  }

  /** `changes` are laid over the client's own parameters. */
  async run(attempt: RunningAttempt, changes: Params = {}): Promise<Json> {
    this.result = this.verdict = this.error = undefined;
    const params = { ...this.params, ...changes, _meta: { ...this.params._meta, ...changes._meta } };
    // A change is never cancelled, so that its result is still learned.
    const asking = { cancel: this.nature === "change" ? undefined : this.cancel, notAfter: attempt.signal };
    const reply = await callTool(this.server, params, asking).catch((error) => {
      if (error instanceof RpcError) this.error = error;
      if (verdictOfError(error, this.nature)?.result === "not_accepted") this.clientsTurn.abort();
      throw error;
    });
    if (!isFinal(reply)) this.clientsTurn.abort();
    this.result = reply.resultType === "task" ? await this.follow(reply, attempt) : reply;
    const { verdict, output } = readResult(this.result, this.nature);
    this.verdict = verdict;
    return output;
  }

  private async follow(handle: Result, attempt: RunningAttempt): Promise<Result> {
    await attempt.queued(`${TASK_REFERENCE}${handle.taskId}`);
    const ending = this.server.tasks.follow(handle, this.params);
    this.becameTask(handle);
    return resultOfTask(await ending);
  }
}
