import type { Envelope, Key, Time } from "@/lib/domain/envelope";
import type { Range } from "@/lib/log/ranges";
import type { Layer } from "@/lib/log/removals";
import type { Plan } from "./plan";

/** What an erasure is ordered to remove. It is all keys and numbers, and is enough to do it again. */
export type Order = {
  erasure_id: string;
  matched: Plan["matched"];
  subject_key: Key;
  conversations: Key[];
  traces: Key[];
  actions: Key[];
  /** Single events outside those. */
  mentions: Range[];
  requested_by: string;
  confirmed_by: string | null;
};

/** Where copies may remain. */
export type Copies = {
  exports: { event: number; at: Time; by: string; scope: string }[];
  backups: { at: Time; file: string }[];
  /** One that was removed gets no deletion notice. */
  destinations: { id: string; name: string; region: string; notified: boolean }[];
};

/** The `data` of a `data.erased` event. */
export type ErasureRecord = Order & Copies & { removed: Record<Layer, Range[]>; replayed: boolean };

export const recordOf = (envelope: Envelope): ErasureRecord => envelope.data as ErasureRecord;
