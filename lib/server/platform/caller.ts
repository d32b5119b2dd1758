import { type Authority, allows, holdersOf, type Permission } from "@/lib/domain/permissions";
import { Refusal } from "./errors";

export interface Workspace {
  id: number;
  name: string;
  logId: string;
  sample: boolean;
}

export interface PersonCaller {
  kind: "person";
  workspace: Workspace;
  /** The user's id. */
  id: string;
  email: string;
  /** Their roles and grants in this workspace. */
  holds: readonly Authority[];
  /** The approver groups that they belong to. */
  groups: readonly string[];
  /** Set when they act from outside Deedbook's own pages and API. */
  via?: "slack";
}

export interface KeyCaller {
  kind: "key";
  workspace: Workspace;
  /** The key's id, never its secret. */
  id: string;
  holds: readonly Authority[];
  scopes: readonly string[];
  /** The only agent that it may speak as. */
  agentId?: string;
}

/** Whoever runs the command line, or the server's own jobs. They hold the keyring, so no role limits them. */
export interface OperatorCaller {
  kind: "operator";
  workspace: Workspace;
  id: "command" | "system";
}

/** Every query and command takes one, so that none can forget the workspace or the role. */
export type Caller = PersonCaller | KeyCaller | OperatorCaller;

export const operator = (workspace: Workspace, id: OperatorCaller["id"] = "command"): OperatorCaller => ({
  kind: "operator",
  workspace,
  id,
});

export function can(caller: Caller, permission: Permission): boolean {
  if (caller.kind === "operator") return permission !== "approvals:decide";
  return allows(caller.holds, permission);
}

export function authorize(caller: Caller, permission: Permission): void {
  if (can(caller, permission)) return;
  const needs = holdersOf(permission).join(", ");
  throw new Refusal(403, "forbidden", `This needs one of: ${needs}. Ask an admin of this workspace for it.`);
}

/** For what only the command line may do alone. A person asks for it, and a second admin confirms. */
export function refuseUnlessOperator(caller: Caller): void {
  if (caller.kind === "operator") return;
  throw new Refusal(403, "second_person_needed", "Another admin must confirm this. Ask for it under Settings.");
}
