import { eq } from "drizzle-orm";
import { settings } from "@/db/schema/settings";
import type { Store } from "@/db/store";

// While a workspace may have scratch rows, a setting names the rebuild that owns them. Whoever changes them holds its lock.

const NAME = "rebuild";
const isClaim = eq(settings.name, NAME);

/** Call it under the workspace's lock, so that no erasure is under way that has not seen the claim. */
export async function claimScratch(store: Store, run: string): Promise<void> {
  const value = { run };
  await store
    .insert(settings)
    .values({ name: NAME, value })
    .onConflictDoUpdate({ target: [settings.workspaceId, settings.name], set: { value } });
}

/** Has the scratch rows to itself until the transaction ends. Gives the run that owns them, if there can be any. */
export async function lockScratch(store: Store): Promise<string | undefined> {
  const [claim] = await store.select({ value: settings.value }).from(settings).where(isClaim).for("update");
  return (claim?.value as { run: string } | undefined)?.run;
}

export async function releaseScratch(store: Store): Promise<void> {
  await store.delete(settings).where(isClaim);
}
