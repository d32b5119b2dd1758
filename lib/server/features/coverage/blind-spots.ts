import { type BlindSpot, blindSpotsOf } from "@/lib/domain/blind-spots";
import type { ToolEntry } from "@/lib/domain/catalogue";
import { isLeftOut } from "@/lib/server/core/log/bounded";
import { settingsOf } from "@/lib/server/core/log/settings";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { type CalledTool, callOf, recentActions } from "./recent-calls";

export type ToolBlindSpot = BlindSpot & Pick<CalledTool, "tool" | "operation"> & { entry: ToolEntry };

const CALLS_CHECKED = 20;
const MOST_TOOLS_CHECKED = 100;

/** Tries the catalogue in force on the latest calls of each tool, of those that are given busiest first. */
export async function blindSpots(caller: Caller, called: readonly CalledTool[]): Promise<ToolBlindSpot[]> {
  authorize(caller, "log:read");
  const { catalogue } = await settingsOf(caller.workspace);
  const checked = called.flatMap((one) => {
    const tool = catalogue.find(one.tool, one.operation);
    const { target, amount, reference, fields } = tool?.entry ?? {};
    return tool && (target ?? amount ?? reference ?? fields) ? { one, tool } : [];
  });
  const spots: ToolBlindSpot[] = [];
  for (const { one, tool } of checked.slice(0, MOST_TOOLS_CHECKED)) {
    const recent = await recentActions(caller, one, CALLS_CHECKED);
    // What was erased, or is too large to load, shows nothing either way.
    const whole = recent.filter(({ events }) => events.every((event) => event.detail !== null && !isLeftOut(event)));
    for (const spot of blindSpotsOf(tool, whole.map(callOf)))
      spots.push({ ...spot, tool: one.tool, operation: one.operation, entry: tool.entry });
  }
  return spots;
}
