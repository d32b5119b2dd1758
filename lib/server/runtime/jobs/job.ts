import type { OperatorCaller } from "@/lib/server/platform/caller";

export const MORE: unique symbol = Symbol.for("deedbook.more-to-do");

/** Background work. It must be safe to run twice: a node can die in mid-run, or stall while another takes over. */
export interface Job {
  /** The pause between one round over the workspaces and the next. */
  everyMs: number;
  /** Set for work on this node's own files or sockets. Other jobs run on one node at a time. */
  everyNode?: boolean;
  /** Set for work that is seldom done, and that no change to the log announces. Otherwise see `Turns`. */
  everyWorkspace?: boolean;
  /** In one query, the workspaces that have work though their log has not changed. */
  due?(): PromiseLike<{ workspaceId: number }[]>;
  /** Does what is due in one workspace, and gives `MORE` if the next round must come back to it. Long work ends early once `stopping` is aborted. */
  run(caller: OperatorCaller, stopping: AbortSignal): Promise<unknown>;
  /** Resolves when the work that `run` began and did not wait for has ended. */
  settled?(): Promise<unknown>;
}
