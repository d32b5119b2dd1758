import { randomUUID } from "node:crypto";
import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { HOUR_MS } from "@/lib/domain/durations";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { config } from "@/lib/server/platform/config";
import { diskIsFull } from "@/lib/server/platform/disk";
import { Refusal } from "@/lib/server/platform/errors";
import { type ReconcileOptions, reconcileFile } from "./reconcile";
import type { Run } from "./runs";

const folder = (): string => join(config().home, "uploads");

/** Removes what a crash left behind. An upload's name starts with the time at which it began. */
export async function deleteStrandedUploads(): Promise<void> {
  await mkdir(folder(), { recursive: true, mode: 0o700 });
  for (const name of await readdir(folder())) {
    if (Number.parseInt(name, 10) < Date.now() - HOUR_MS) await rm(join(folder(), name), { force: true });
  }
}

async function* whileThereIsRoom(bytes: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  for await (const chunk of bytes) {
    if (diskIsFull()) throw new Refusal(413, "too_large", "The server's disk has no room for this file.");
    yield chunk;
  }
}

/** A dry run of an uploaded statement. The file holds customers' data, so it is on disk only while it is read. */
export async function draftFromUpload(
  caller: Caller,
  bytes: AsyncIterable<Uint8Array>,
  options: Omit<ReconcileOptions, "mode">,
): Promise<Run> {
  authorize(caller, "finance:work");
  await deleteStrandedUploads();
  const path = join(folder(), `${Date.now()}-${randomUUID()}`);
  try {
    await writeFile(path, whileThereIsRoom(bytes), { mode: 0o600 });
    return await reconcileFile(caller, path, { ...options, mode: "draft" });
  } finally {
    await rm(path, { force: true });
  }
}
