import { eq } from "drizzle-orm";
import { settings } from "@/db/schema/settings";
import type { Gap } from "@/lib/domain/events/staff";
import { plural } from "@/lib/domain/words";
import { settingsOf } from "@/lib/server/core/log/settings";
import { change, staffEvent } from "@/lib/server/core/write/change";
import { staffEnvelopes } from "@/lib/server/features/proof/staff-events";
import { authorize, type Caller, type OperatorCaller } from "@/lib/server/platform/caller";
import { Refusal } from "@/lib/server/platform/errors";

export interface GateStatus {
  open: boolean;
  last_restore: (Gap & { restored_at: string }) | null;
}

/** A restored log may have forgotten attempts, and the gate would grant them a second time. */
export function closeGate(caller: OperatorCaller, gap: Gap): Promise<void> {
  return change(caller, (book) => {
    book.append(staffEvent(caller, "backup.restored", { data: gap }));
    book.setSetting("gate_closed", true);
  });
}

export async function openGate(caller: Caller, reason?: string): Promise<void> {
  authorize(caller, "workspace:manage");
  await change(caller, async (book) => {
    const [closed] = await book.store.select().from(settings).where(eq(settings.name, "gate_closed"));
    if (closed?.value !== true) throw new Refusal(409, "gate_open", "The gate is already open.");
    book.append(staffEvent(caller, "gate.opened", {}, { reason }));
    book.setSetting("gate_closed", false);
  });
}

export async function gateStatus(caller: Caller): Promise<GateStatus> {
  authorize(caller, "log:read");
  const { values } = await settingsOf(caller.workspace);
  const restored = (await staffEnvelopes(caller.workspace, ["backup.restored"])).at(-1);
  return {
    open: values.gate_closed !== true,
    last_restore: restored ? { ...restored.data, restored_at: restored.recorded_at } : null,
  };
}

export function describeGap({
  lost_events: lost,
  erasure_journal: journal,
  erasures_replayed: replayed,
}: Gap): string[] {
  let loss = "This machine had no checkpoint, so the number of events lost since the backup is not known.";
  if (lost === 0) loss = "No checkpoint on this machine shows any event after the backup.";
  if (lost) loss = `At least ${plural(lost, "later event")} had been recorded, and ${lost === 1 ? "is" : "are"} lost.`;
  const erasures = journal
    ? `The erasure journal was replayed: ${plural(replayed, "erasure")} applied again.`
    : "This machine has no erasure journal. Whatever was erased after the backup is back, and must be erased again.";
  return [loss, erasures];
}
