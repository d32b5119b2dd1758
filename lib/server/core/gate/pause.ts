import { toolName } from "@/lib/domain/words";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { notFound } from "@/lib/server/platform/errors";
import { type Settings, settingsOf } from "../log/settings";
import { change, staffEvent } from "../write/change";

interface Named {
  tool?: string;
  operation?: string;
}

const settingFor = (call: Named): string => `paused:${toolName(call)}`;

/** Pausing a tool pauses all of its operations. */
export const isPaused = ({ values }: Settings, call: Named): boolean =>
  values[settingFor(call)] === true || values[settingFor({ tool: call.tool })] === true;

export async function pauseTool(
  caller: Caller,
  { tool, operation }: { tool: string; operation?: string },
  { paused, reason }: { paused: boolean; reason?: string },
): Promise<void> {
  authorize(caller, "tools:pause");
  const { catalogue } = await settingsOf(caller.workspace);
  if (paused && !catalogue.entries.some((entry) => entry.tool === tool)) throw notFound("tool in its catalogue");
  await change(caller, (book) => {
    book.setSetting(settingFor({ tool, operation }), paused);
    const event = { tool, operation };
    book.append(staffEvent(caller, paused ? "tool.paused" : "tool.resumed", event, { reason }));
  });
}
