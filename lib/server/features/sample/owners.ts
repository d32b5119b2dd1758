import { setTimeout as sleep } from "node:timers/promises";
import { eq } from "drizzle-orm";
import { logHeads } from "@/db/schema/log";
import { settings } from "@/db/schema/settings";
import { storeOf } from "@/db/store";
import { settingsOf } from "@/lib/server/core/log/settings";
import { listWorkspaces } from "@/lib/server/core/workspaces";
import { change } from "@/lib/server/core/write/change";
import { operator, type Workspace } from "@/lib/server/platform/caller";
import { FILLING, isBeingFilled } from "./filling";

/** The id of the user whom a sample was given to. Each has their own, since they can do anything in it. */
export const OWNER = "sample_owner";

/** A sample whose log has stood still for this long was cut short. */
const STALLED_MS = 15_000;
const POLL_MS = 250;

const sizeOf = async (workspace: Workspace): Promise<number | undefined> =>
  (await storeOf(workspace).select({ size: logHeads.size }).from(logHeads))[0]?.size;

/** Waits for a sample that another node or a command is making. False if that has stopped. */
async function getsFilled(workspace: Workspace): Promise<boolean> {
  let size = await sizeOf(workspace);
  let stillMs = 0;
  while (await isBeingFilled(workspace)) {
    if (stillMs >= STALLED_MS) return false;
    await sleep(POLL_MS);
    const before = size;
    size = await sizeOf(workspace);
    stillMs = size === before ? stillMs + POLL_MS : 0;
  }
  return true;
}

/** Under the log's lock, so that two people who ask at once do not share one. */
const claim = (workspace: Workspace, userId: string): Promise<boolean> =>
  change(operator(workspace, "system"), async (book) => {
    const [owner] = await book.store.select().from(settings).where(eq(settings.name, OWNER));
    if (!owner) book.setSetting(OWNER, userId);
    return !owner || owner.value === userId;
  });

/** The user's own sample, or else one that the command line made for nobody, which then becomes theirs. */
export async function takeSample(userId: string | undefined): Promise<Workspace | undefined> {
  const candidates = [];
  for (const workspace of (await listWorkspaces()).filter(({ sample }) => sample)) {
    const { [OWNER]: owner, [FILLING]: isFilling } = (await settingsOf(workspace)).values;
    if (isFilling === undefined || (owner !== undefined && owner !== userId)) continue;
    candidates.push({ workspace, rank: (isFilling ? 2 : 0) + (owner ? 0 : 1) });
  }
  for (const { workspace } of candidates.sort((a, b) => a.rank - b.rank)) {
    if ((await getsFilled(workspace)) && (!userId || (await claim(workspace, userId)))) return workspace;
  }
  return undefined;
}
