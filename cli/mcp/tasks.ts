import { setTimeout as sleep } from "node:timers/promises";
import { ProtocolErrorCode } from "@modelcontextprotocol/server";
import { LRUCache } from "lru-cache";
import { textOf } from "@/sdk/src/adapters/turn";
import { type ErrorReply, envelopeOf, type Params, type Result, RpcError } from "./protocol";
import type { Upstream } from "./upstream";

/** A task ended with no result. It had begun, so not even its error's code says that nothing happened. */
export class TaskFailed extends Error {}

const POLL_MS = { least: 100, usual: 1000, most: 30_000 };
const ANSWER_MS = 30_000;

export const hasEnded = ({ status }: Result): boolean => status !== "working" && status !== "input_required";

export function resultOfTask(task: Result): Result {
  if (task.status === "completed") return task.result as Result;
  const why = (task.error as ErrorReply | undefined)?.message ?? task.statusMessage;
  throw new TaskFailed(task.status === "failed" && why ? String(why) : `The task was ${task.status}.`);
}

/** The calls that the server has answered with a task. The proxy follows each to its end, whether the client does or not. */
export class Tasks {
  private readonly wakers = new Map<string, AbortController>();
  private readonly answers = new LRUCache<string, Promise<Result | undefined>>({ max: 200 });
  private isLeaving = false;

  constructor(private readonly upstream: Upstream) {}

  /** Undefined if the server says that it has no such task. */
  ask(taskId: string, call: Params, cancel = AbortSignal.timeout(ANSWER_MS)): Promise<Result | undefined> {
    return this.upstream.request("tasks/get", { ...envelopeOf(call), taskId }, { cancel }).catch((error) => {
      if (error instanceof RpcError && error.reply.code === ProtocolErrorCode.InvalidParams) return undefined;
      throw error;
    });
  }

  /** The task as it ended. */
  async follow(handle: Result, call: Params, giveUp?: AbortSignal): Promise<Result> {
    const taskId = String(handle.taskId);
    let task: Result = { ...handle, status: "working" };
    let waker = new AbortController();
    this.wakers.set(taskId, waker);
    try {
      while (!hasEnded(task)) {
        const pauseMs = Math.min(Math.max(Number(task.pollIntervalMs) || POLL_MS.usual, POLL_MS.least), POLL_MS.most);
        await sleep(pauseMs, null, { signal: waker.signal }).catch(() => {});
        if (this.isLeaving || giveUp?.aborted) throw new Error("The proxy stopped waiting before the task had ended.");
        waker = new AbortController();
        this.wakers.set(taskId, waker);
        // A server that cannot be asked just now may still be at work, and a task may outlive its process.
        const latest = await this.ask(taskId, call).catch(() => task);
        if (!latest) throw new Error("The server no longer knows the task.");
        task = latest;
      }
      return task;
    } finally {
      this.wakers.delete(taskId);
    }
  }

  /** `answer` is what the gate says once the task's end is in the log. */
  expect(handle: Result, answer: Promise<Result>): void {
    this.answers.set(
      String(handle.taskId),
      answer.catch(() => undefined),
    );
  }

  /** A task as the client should see it. Its end is held back until it is in the log, and carries the gate's word. */
  async shown(task: Result): Promise<Result> {
    if (!hasEnded(task)) return task;
    this.wakers.get(String(task.taskId))?.abort();
    const answer = await this.answers.get(String(task.taskId));
    if (!answer) return task;
    if (task.status === "completed") return { ...task, result: answer };
    const message = textOf(answer.content);
    return { ...task, statusMessage: message, ...(task.error ? { error: { ...task.error, message } } : {}) };
  }

  leave(): void {
    this.isLeaving = true;
    for (const waker of this.wakers.values()) waker.abort();
  }
}
