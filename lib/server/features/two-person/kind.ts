import type { z } from "zod";
import type { ChangeKind } from "@/lib/domain/events/staff";
import type { Book } from "@/lib/server/core/write/change";
import type { Caller, PersonCaller } from "@/lib/server/platform/caller";
import type { JsonObject } from "@/sdk/src/contract";

/** What the second person reads before they decide, besides the summary and the reason. */
export interface Particulars {
  facts: { label: string; text: string | null; href?: string }[];
  warning?: string;
}

export interface Asked<Params> {
  params: Params;
  requestedBy: string;
  reason: string;
  /** The customer that it concerns, as they were typed. */
  who?: string;
}

export interface Confirmed {
  erasure_id?: string;
}

/** One kind of change that takes two admins. To add one, write it in `kinds/` and list it in `decide.ts`. */
export interface Kind<Params extends JsonObject = JsonObject> {
  name: ChangeKind;
  /** Reads a request's parameters back from the log, where earlier releases wrote some. */
  params: z.ZodType<Params>;
  /** What makes the same change at the command line, for a workspace with one admin. */
  command: string;
  /** The confirming button, and the sentence above it. */
  verb: string;
  effect: string;
  /** `who` is masked, as any text is. */
  describe(caller: Caller, params: Params, who: string | null): Particulars | Promise<Particulars>;
  /** Calls `commit` once. Slow work goes before it or after. */
  carryOut(confirmer: PersonCaller, asked: Asked<Params>, commit: Commit): Promise<Confirmed>;
}

/** Runs `work` in the transaction that logs the confirmation. */
type Commit = (work: (book: Book) => Promise<void>) => Promise<Confirmed>;
