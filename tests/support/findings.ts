import { listFindings } from "@/lib/server/features/findings/list";

/** The finding of this kind on a story's first action. */
export async function findingOf({ operator }, story: string, kind: string) {
  return (await listFindings(operator, { action_id: `act_${story}_1`, kind })).items[0];
}

/** One event that is a whole successful call. */
export const call = (id: string, tool: string, input, more = {}) => ({
  event_id: id,
  event_type: "tool.attempt.finished",
  action_id: id,
  tool: tool.split(".")[0],
  operation: tool.split(".")[1],
  input,
  result: "succeeded",
  occurred_at: "2026-07-15T09:00:00Z",
  ...more,
});
