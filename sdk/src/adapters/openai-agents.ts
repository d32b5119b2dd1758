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

interface GuardedRun {
  turn: Turn;
  client: Deedbook;
  /** Each call's arguments are parsed once, so that a default such as the time is the same when it runs. */
  parsed: Map<string, Promise<unknown>>;
}

const runs = new AsyncLocalStorage<GuardedRun>();
const followed = new WeakSet<Runner>();

const ANY_OBJECT = { type: "object", properties: {}, required: [], additionalProperties: true };

/** In place of `tool(options)`. It interrupts the run while a person must approve; run the state again to go on. */
export function guardedTool<Parameters extends ToolInputParameters, RunData = unknown>(
  options: ToolOptions<Parameters, RunData> & { name: string },
  guard: ToolGuard = {},
): FunctionTool<RunData, Parameters, unknown> {
  type Untyped = ToolOptions<undefined, RunData>;
  const { name, description, parameters, strict, needsApproval, execute } = options as Untyped & { name: string };
  // The framework asks `needsApproval` only about plain data, and a schema may yield a Date. So the guarded tool takes
  // the model's JSON as it is, and this one, which only hands back its input, applies the schema.
  const parser = tool({
    name,
    description,
    parameters,
    strict,
    errorFunction: null,
    execute: (input: string) => input,
  } as Untyped);

  async function callOf(json: unknown, runContext: RunContext, callId: string | undefined, signal?: AbortSignal) {
    const run = runs.getStore();
    if (!run) throw new Error(`Run the agent that holds ${name} with guardRunner(runner, context).run(…).`);
    const text = JSON.stringify(json);
    const key = `${name} ${callId} ${text}`;
    if (!run.parsed.has(key)) run.parsed.set(key, parser.invoke(runContext as RunContext<RunData>, text));
    const call = { name, input: (await run.parsed.get(key)) as string, callId, signal, context: run.turn.context };
    return [{ deedbook: run.client, ...guard }, call] as const;
  }

  const guarded = {
    ...(options as Untyped),
    parameters: ANY_OBJECT as never,
    strict: false as never,
    async needsApproval(runContext: RunContext, json: string, callId?: string) {
      // Arguments that the schema refuses are never proposed. `execute` tells the model of them.
      const asked = await callOf(json, runContext, callId).catch((error) =>
        runs.getStore() ? undefined : Promise.reject(error),
      );
      if (!asked) return false;
      if (await awaitsPerson(...asked)) return true;
      return typeof needsApproval === "function"
        ? needsApproval(runContext, asked[1].input, callId)
        : Boolean(needsApproval);
    },
    execute: async (json, runContext, details) =>
      runToolCall(
        ...(await callOf(json, runContext as RunContext, details?.toolCall?.callId, details?.signal)),
        (final, signal) => execute(final, runContext, { ...details, signal }),
      ),
  } satisfies Untyped;
  const shown = { parameters: parser.parameters, strict: parser.strict };
  return Object.assign(tool(guarded as Untyped), shown) as FunctionTool<RunData, Parameters, unknown>;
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
    turn.follow((resumed ? input.toJSON().currentAgent : agent).name);
    return runs.run({ turn, client, parsed: new Map() }, () => runner.run(agent, input, options));
  };
  return { run: run as Runner["run"] };
}
