import { plural } from "@/lib/domain/words";
import { toTraceReply } from "@/lib/server/features/reads/replies";
import { loadTrace, tracesOf } from "@/lib/server/features/reads/trace";
import { notFound } from "@/lib/server/platform/errors";
import { defineCommand } from "../command";

const MOST_TRACES = 20;

const explain = defineCommand({
  name: "explain",
  args: "ID",
  summary: "Tell a trace's story, from any kind of id",
  async run({ args: [id = ""], caller }) {
    const operator = await caller();
    const exact = await loadTrace(operator, id);
    const ids = exact ? [] : await tracesOf(operator, id);
    const found = exact ? [exact] : await Promise.all(ids.slice(0, MOST_TRACES).map((one) => loadTrace(operator, one)));
    const replies = found.flatMap((trace) => (trace ? [toTraceReply(trace)] : []));
    // Of a conversation's traces, one that changed something is likelier to be meant than its greeting.
    const main = replies.find(({ actions }) => actions.some(({ kind }) => kind !== "read")) ?? replies[0];
    if (!main) throw notFound("trace, action, conversation, job or reference");

    const stories = replies.map(({ trace_id, story }) => `Trace ${trace_id}\n\n${story}`);
    const left = ids.length - MOST_TRACES;
    if (left > 0) stories.push(`At least ${plural(left, "more trace")} matched. Give a trace's or an action's id.`);
    return {
      json: { ...main, other_traces: replies.filter((reply) => reply !== main) },
      text: stories.join(`\n\n${"-".repeat(40)}\n\n`),
    };
  },
});

export const commands = [explain];
