import { aliasOf } from "@/lib/domain/envelope";
import { recordEvents } from "@/lib/server/core/record/record";
import { keysOf } from "@/lib/server/platform/keys";
import { makeWorld } from "./world";

const CALL = { event_type: "tool.attempt.finished", tool: "payments", operation: "create_refund" };
const refund = (payment_id) => ({ payment_id, amount: 4800, currency: "USD" });

async function record({ keys }, events) {
  const { rejected } = await recordEvents(keys.record, events);
  if (rejected.length > 0) throw new Error(JSON.stringify(rejected));
}

/** A double refund and a call of its own tool, with `mark` in every id, label and text. */
function markedStory(mark: string) {
  const ids = {
    action_id: `${mark}-action`,
    trace_id: `${mark}-trace`,
    conversation_id: `${mark}-conversation`,
    customer_id: `${mark}-customer`,
    tenant_id: `${mark}-tenant`,
    target: `${mark}-payment`,
  };
  const { action_id, target, ...place } = ids;
  const common = { ...place, agent: { id: `${mark}-agent`, version: `${mark}-version` } };
  const paid = (attempt_id) => ({
    ...CALL,
    ...common,
    action_id,
    attempt_id,
    input: refund(target),
    result: "succeeded",
    output: { id: `${mark}-${attempt_id}` },
  });
  const events = [
    { event_type: "message.recorded", ...common, role: "customer", text: `Please refund my ${mark}` },
    { event_type: "trace.annotated", ...common },
    paid("first"),
    paid("second"),
    { ...CALL, ...common, action_id: `${mark}-other`, tool: `${mark}-tool`, result: "timeout_unknown" },
  ];
  return { ids, events };
}

/**
 * A world whose ids collide with those of every other, and which also has a story that is only its own.
 * `aliases` name that story's parts, and nothing in `secrets` may show in another workspace.
 */
export async function makeNeighbour(mark: string) {
  const world = await makeWorld();
  const { ids, events } = markedStory(mark);
  await record(world, events);
  const keys = keysOf(world.workspace);
  const aliases = Object.fromEntries(Object.entries(ids).map(([name, id]) => [name, aliasOf(keys.id(id))]));
  const people = Object.values(world.people).flatMap(({ caller }) => [caller.id, caller.email]);
  const things = [
    world.finding,
    world.incident,
    world.erasure,
    world.destination,
    world.key,
    world.token,
    ...world.requests,
  ];
  return { ...world, mark, aliases, secrets: [mark, world.workspace.name, ...people, ...things] };
}

/** `intruder` reports events under each of `owner`'s aliases: alone, so that a reader must look the rest up, and together. */
export function useAliases(intruder, { aliases }) {
  const { mark } = intruder;
  const { action_id, trace_id, conversation_id, target, ...parties } = aliases;
  const done = { ...CALL, input: refund(target), result: "succeeded" };
  const agent = { id: `${mark}-agent` };
  const said = { event_type: "message.recorded", role: "customer", text: `Another ${mark}` };
  return record(intruder, [
    { ...done, action_id, output: { id: `${mark}-same-action` } },
    { ...done, action_id: `${mark}-in-trace`, trace_id, tool: `${mark}-tool`, agent },
    { ...done, action_id: `${mark}-in-conversation`, conversation_id, ...parties, agent },
    { ...done, action_id: `${mark}-unanswered`, conversation_id, result: "timeout_unknown" },
    { ...done, action_id: `${mark}-correction`, compensates: action_id },
    { ...done, action_id: `${mark}-successor`, supersedes: action_id },
    { event_type: "approval.denied", action_id: `${mark}-denied`, conversation_id, target },
    { ...said, trace_id },
    { ...said, conversation_id },
  ]);
}
