import { type Action, isRead } from "../action";
import type { Need } from "../history/needs";
import type { Claim } from "./begin";
import type { GateCommand } from "./decide";
import type { World } from "./events";
import { totalNeeds } from "./holds";
import { type Call, policyNeeds } from "./policy";
import { asProposed, type Proposal } from "./propose";

/** What is known before any history is read, and so all that a declaration of needs may rest on. */
export interface Present extends Pick<World, "now" | "action"> {
  has(need: Need): boolean;
}

function toJudge({ now }: Present, action: Action, call: Call): Need[] {
  const doubts: Need[] = [
    { type: "live twins", of: action, now },
    { type: "recent denials", of: action, now },
  ];
  return [...policyNeeds(action, call), ...totalNeeds(action, call, now), ...(isRead(action) ? [] : doubts)];
}

const toAdmit = (present: Present, proposal: Proposal): Need[] =>
  toJudge(present, asProposed(proposal, present.now), proposal.call);

/** A changed payload makes a successor, whose own needs show only once the proposal that it inherits from is read. */
function toSupersede(present: Present, action: Action, claim: Claim): Need[] {
  const proposal: Need = { type: "proposal", of: action };
  return present.has(proposal) ? toAdmit(present, claim.successor()) : [proposal];
}

/** The history that `decide` may read for a command. Load it and ask again, until nothing is missing. */
export function needsOf(present: Present, command: GateCommand): Need[] {
  const { now } = present;
  const action = present.action(command.key);
  if (command.type === "propose" && !action?.gated) {
    const fresh = asProposed(command.proposal, now);
    const same: Need[] = command.named ? [] : [{ type: "same call", of: fresh, now }];
    return [...same, ...toJudge(present, fresh, command.proposal.call)];
  }
  if (!action?.gated) return [];
  switch (command.type) {
    case "propose": {
      const claim = command.claim(action);
      return claim.inputHash === action.inputHash ? [] : toSupersede(present, action, claim);
    }
    case "begin": {
      const { request } = command;
      const ofSuccessor = request.inputHash === action.inputHash ? [] : toSupersede(present, action, request);
      return [...toJudge(present, action, request.call), ...ofSuccessor];
    }
    case "reopen":
      return toJudge(present, action, command.call);
    case "vote":
      return [{ type: "live twins", of: action, now }];
    case "edit":
      return toAdmit(present, command.successor);
    case "finish":
    case "check":
    case "resolve":
    case "receipt":
    case "withdraw":
    case "look":
      return [];
  }
}
