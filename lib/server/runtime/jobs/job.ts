import type { OperatorCaller } from "@/lib/server/platform/caller";

/** Background work. It must be safe to run twice: a node can die in mid-run, or stall while another takes over. */
export interface Job {
  /** The pause between one round over the workspaces and the next. */
  everyMs: number;
  /** Set for work on this node's own files. Other jobs run on one node at a time. */
  everyNode?: boolean;
  /** Does what is due in one workspace. Long work ends early once `stopping` is aborted. */
  run(caller: OperatorCaller, stopping: AbortSignal): Promise<unknown>;
  /** Resolves when the work that `run` began and did not wait for has ended. */
  settled?(): Promise<unknown>;
}
