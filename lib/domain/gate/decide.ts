import type { Action } from "../action";
import type { Author, Draft, Key, LogEvent } from "../envelope";
import { sameCall } from "../twins";
import { editAndApprove, reopen, type Vote, vote, withdraw } from "./approve";
import { type Begin, begin, type Claim, reclaim } from "./begin";
import { declined, type Ruling, type World } from "./events";
import { type Call, isInScope } from "./policy";
import { admit, asProposed, OUT_OF_SCOPE, type Proposal } from "./propose";
import { resolve } from "./resolve";
import { check, type Executor, finish, issueReceipt, maySettle, type Settling } from "./settle";

export type GateCommand = { key: Key } & (
  | { type: "propose"; proposal: Proposal; named: boolean; claim(known: Action): Claim }
  | { type: "begin"; request: Begin }
  | { type: "finish"; draft: Draft<"tool.attempt.finished">; executor: Executor }
  | { type: "check"; draft: Draft<"status.checked">; settling: Settling; executor: Executor }
  | { type: "resolve"; draft: Draft<"action.resolved">; basedOn?: string }
  | { type: "receipt"; text(action: Action): string; executor: Executor }
  | { type: "vote"; vote: Vote }
  | { type: "edit"; vote: Vote; successor: Proposal }
  | { type: "withdraw"; draft: Draft<"approval.withdrawn"> }
  | { type: "reopen"; call: Call; by?: Author }
  | { type: "look" }
);

type Propose = GateCommand & { type: "propose" };

const isAnotherCall = (known: Action, { tool, operation, call_key }: LogEvent<"action.proposed">): boolean =>
  (known.tool !== undefined && known.tool !== tool) ||
  (known.operation !== undefined && known.operation !== operation) ||
  (known.callKey !== undefined && known.callKey !== call_key);

function propose(world: World, { key, proposal, named, claim }: Propose): Ruling {
  const known = world.action(key);
  if (known?.gated) return reclaim(world, known, claim(known));
  if (known && isAnotherCall(known, proposal.draft.event)) {
    return declined(
      known,
      "id_in_use",
      "Another call was already reported under this action_id. Give this one a new id.",
    );
  }
  // Joining an allowed action would lend its authority to a caller that has none.
  if (named || !isInScope(proposal.call)) return admit(world, proposal);
  const { now } = world;
  const fresh = asProposed(proposal, now);
  const same = sameCall(fresh, world.recall({ type: "same call", of: fresh, now }), now);
  return same ? { events: [], key: same.key } : admit(world, proposal);
}

/** The whole gate, as a pure function. Apply the action's `lapses`, and load the command's `needsOf`, first. */
export function decide(world: World, command: GateCommand): Ruling {
  if (command.type === "propose") return propose(world, command);
  const { key } = command;
  const action = world.action(key);
  if (!action)
    return { events: [], key, refused: { code: "not_found", message: "This workspace has no such action." } };
  if ("executor" in command && !maySettle(action, command.executor)) return declined(action, "forbidden", OUT_OF_SCOPE);
  switch (command.type) {
    case "begin":
      return begin(world, action, command.request);
    case "finish":
      return finish(action, command.draft);
    case "check":
      return check(world, action, command.draft, command.settling);
    case "resolve":
      return resolve(action, command.draft, command.basedOn);
    case "receipt":
      return issueReceipt(action, command.text);
    case "vote":
      return vote(world, action, command.vote);
    case "edit":
      return editAndApprove(world, action, command.vote, command.successor);
    case "withdraw":
      return withdraw(action, command.draft);
    case "reopen":
      return reopen(world, action, command.call, command.by);
    case "look":
      return { events: [], key };
  }
}
