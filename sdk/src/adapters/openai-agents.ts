import { AsyncLocalStorage } from "node:async_hooks";
import {
  type AgentInputItem,
  type FunctionTool,
  type RunContext,
  type Runner,
  RunState,
  type ToolInputParameters,
  type ToolOptions,
  tool,
} from "@openai/agents";
import type { Context } from "../context";
import { type Deedbook, deedbook } from "../deedbook";
import { awaitsPerson, runToolCall, type ToolGuard } from "./tool-call";
import { Turn, textOf } from "./turn";

export type { Notice, ToolGuard } from "./tool-call";

const runs = new AsyncLocalStorage<{ turn: Turn; client: Deedbook }>();
const followed = new WeakSet<Runner>();

/** In place of `tool(options)`. It interrupts the run while a person must approve; run the state again to go on. */
export function guardedTool<Parameters extends ToolInputParameters, RunData = unknown>(
  options: ToolOptions<Parameters, RunData> & { name: string },
  guard: ToolGuard = {},
): FunctionTool<RunData, Parameters, unknown> {
  const { name, needsApproval, execute } = options as ToolOptions<undefined, RunData> & { name: string };

  function callOf(input: string, callId: string | undefined, signal?: AbortSignal) {
    const run = runs.getStore();
    if (!run) throw new Error(`Run the agent that holds ${name} with guardRunner(runner, context).run(…).`);
    return [
      { deedbook: run.client, ...guard },
      { name, input, callId, signal, context: run.turn.context },
    ] as const;
  }

  const guarded: ToolOptions<undefined, RunData> = {
    ...(options as ToolOptions<undefined, RunData>),
    async needsApproval(runContext: RunContext, input: string, callId?: string) {
      if (await awaitsPerson(...callOf(input, callId))) return true;
      return typeof needsApproval === "function" ? needsApproval(runContext, input, callId) : Boolean(needsApproval);
    },
    execute: (input, runContext, details) =>
      runToolCall(...callOf(input, details?.toolCall?.callId, details?.signal), (final, signal) =>
        execute(final, runContext, { ...details, signal }),
      ),
  };
  return tool(guarded) as FunctionTool<RunData, Parameters, unknown>;
}

/** A runner's listeners are called inside the run that they report on, so one set serves all its runs. */
function follow(runner: Runner): void {
  if (followed.has(runner)) return;
  followed.add(runner);
  runner.on("agent_handoff", (_, __, to) => runs.getStore()?.turn.follow(to.name));
  runner.on("agent_end", (_, __, output) => runs.getStore()?.turn.say("agent", output));
}

function itemsOf(input: string | AgentInputItem[]): AgentInputItem[] {
  return typeof input === "string" ? [{ role: "user", content: input }] : input;
}

/** The runner's `run`, with each run's messages, handoffs and guarded tools recorded in `context`. */
export function guardRunner(runner: Runner, context: Context, client: Deedbook = deedbook): Pick<Runner, "run"> {
  follow(runner);
  const run = async (...[agent, input, options]: Parameters<Runner["run"]>) => {
    const resumed = input instanceof RunState;
    const history = resumed ? input.history : [...((await options?.session?.getItems()) ?? []), ...itemsOf(input)];
    const customerSaid = history.flatMap((item) =>
      "role" in item && item.role === "user" ? [textOf(item.content)] : [],
    );
    const turn = new Turn(client, context, customerSaid);
    turn.follow((resumed ? input.currentAgent : agent).name);
    return runs.run({ turn, client }, () => runner.run(agent, input, options));
  };
  return { run: run as Runner["run"] };
}
