import type { FindingKind, State } from "@/sdk/src/contract";
import { standingEffects, totalOf } from "../action";
import type { LoggedEvent } from "../envelope";
import { compareEvents } from "../order";
import { withPaidNote } from "../took-effect";
import { titleOf } from "./phrases";
import { type Deed, type Dossier, firstSaid, flagsOn, ownEvents } from "./record";

/** An action in one line. */
export interface ActionLine {
  id: string;
  title: string;
  state: State;
  /** Those that are open. */
  findings: FindingKind[];
}

export const lineOf = (deed: Deed, dossier: Dossier): ActionLine => ({
  id: deed.id,
  title: titleOf(deed.action, deed.consequence, firstSaid(ownEvents(deed), "target")),
  state: deed.action.state,
  findings: flagsOn(dossier, deed).flatMap(({ kind, status }) => (status === "open" ? [kind] : [])),
});

/** For a line that stands alone, with no sentence beside it to say what went through. */
export function loneLineOf(deed: Deed, dossier: Dossier): ActionLine {
  const line = lineOf(deed, dossier);
  const { amount = null } = deed.action;
  return { ...line, title: withPaidNote(line.title, { amount, paid: totalOf(standingEffects(deed.action)) ?? null }) };
}

export const isDeed = (entry: LoggedEvent | Deed): entry is Deed => "action" in entry;

/** Notes and actions in one order. An action stands where its first event does. */
export function interleave({ deeds, notes }: Dossier): (LoggedEvent | Deed)[] {
  const first = (entry: LoggedEvent | Deed): LoggedEvent => (isDeed(entry) ? (entry.events[0] as LoggedEvent) : entry);
  return [...notes, ...deeds].sort((a, b) => compareEvents(first(a).envelope, first(b).envelope));
}
