import { hash } from "node:crypto";
import { z } from "zod";
import { Refusal } from "./errors";

/** Part of a change's input: the version that its author saw. A form always sends it, and an API call may. */
export const BasedOn = z.object({ basedOn: z.coerce.string().max(200).optional() });

/** A version for something that has no counter of its own: a digest of all that its form shows and overwrites. */
export const versionOf = (shown: unknown): string => hash("sha256", JSON.stringify(shown), "base64url").slice(0, 16);

export interface Move {
  /** What is so now, as a whole sentence: "The case has grown to $96.00." */
  what: string;
  /** The id of the member or key that last changed it. A form shows their name. */
  by?: string | null;
  at?: string | Date | null;
}

/** The refusal of a change whose author saw something that is no longer so. */
export const moved = ({ what, by, at }: Move, code = "changed_meanwhile"): Refusal =>
  new Refusal(409, code, what, {
    changed_by: by ?? undefined,
    changed_at: at ? new Date(at).toISOString() : undefined,
  });

/** Call it inside `change`, so that nothing can move between the check and the write. */
export async function refuseIfMoved(
  basedOn: string | undefined,
  current: string | number,
  describe: () => Move | Promise<Move>,
): Promise<void> {
  if (basedOn !== undefined && basedOn !== String(current)) throw moved(await describe());
}

/** Who made the move that a refusal reports, and when. */
export const moverIn = ({ extra }: Refusal): { changed_by?: string; changed_at?: string } => extra ?? {};
