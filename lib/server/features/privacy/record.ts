import type { Envelope } from "@/lib/domain/envelope";
import type { ErasureRecord } from "@/lib/domain/events/staff";

export type { Copies, ErasureOrder as Order, ErasureRecord } from "@/lib/domain/events/staff";

export const recordOf = (envelope: Envelope): ErasureRecord => (envelope as Envelope<"data.erased">).data;
