import { type Action, isRead } from "../action";
import { correctable, outcomeVersion } from "../gate/resolve";
import type { Deed } from "./record";

/** What a person may be asked of an action: whether it happened, or whether an earlier answer was right. */
export interface OutcomeQuestion {
  actionId: string;
  version: string;
  /** The answer on record, in a sentence. */
  earlier?: string;
}

const awaitsOutcome = ({ state, gated }: Action): boolean =>
  state === "unknown" || state === "pending" || (state === "started" && !gated);

export function outcomeQuestionOf({ id, action }: Deed): OutcomeQuestion | undefined {
  const word = correctable(action)?.word;
  if (isRead(action) || !(word || awaitsOutcome(action))) return undefined;
  const earlier = word && `It is on record that it ${word === "happened" ? "happened" : "did not happen"}.`;
  return { actionId: id, version: outcomeVersion(action), earlier };
}
