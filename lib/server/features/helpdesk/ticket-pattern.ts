import { faultIn } from "@/lib/domain/ticket-link";
import { type Settings, settingsOf } from "@/lib/server/core/log/settings";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { invalid } from "@/lib/server/platform/errors";
import { refuseIfMoved, versionOf } from "@/lib/server/platform/versions";

const SETTING = "ticket_pattern";

/** The address of a ticket in the workspace's helpdesk, with a placeholder for its id. */
export const patternIn = ({ values }: Settings): string | undefined =>
  (values[SETTING] as string | undefined) || undefined;

export async function ticketPattern(caller: Caller): Promise<string | undefined> {
  authorize(caller, "log:read");
  return patternIn(await settingsOf(caller.workspace));
}

export const versionOfPattern = (pattern = ""): string => versionOf(pattern);

/** An empty pattern takes the links away. */
export async function setTicketPattern(caller: Caller, given: string, basedOn?: string): Promise<void> {
  authorize(caller, "workspace:manage");
  const pattern = given.trim();
  const fault = pattern && faultIn(pattern);
  if (fault) throw invalid(fault);
  await change(caller, async (book) => {
    const current = (await ticketPattern(caller)) ?? "";
    await refuseIfMoved(basedOn, versionOfPattern(current), () => ({
      what: current ? `The link has been changed to ${current}` : "The link has been taken away.",
    }));
    if (pattern === current) return;
    book.setSetting(SETTING, pattern);
    book.append(staffEvent(caller, "helpdesk.configured", { data: { host: pattern ? new URL(pattern).host : null } }));
  });
}
