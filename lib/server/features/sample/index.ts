import { installStore } from "@/db/store";
import { GRANTS, ROLES, type Role } from "@/lib/domain/permissions";
import { addDays, dayOf } from "@/lib/domain/trend";
import { createWorkspace } from "@/lib/server/core/workspaces";
import { change } from "@/lib/server/core/write/change";
import {
  authorize,
  type Caller,
  type OperatorCaller,
  operator,
  type PersonCaller,
  type Workspace,
} from "@/lib/server/platform/caller";
import { atTime } from "@/lib/server/platform/clock";
import { isRefusal } from "@/lib/server/platform/errors";
import { inTurn } from "@/lib/server/platform/turns";
import { ensureUser } from "../access/accounts";
import { createKey } from "../access/credentials";
import { addMember } from "../access/members";
import { judgeReleases } from "../agents/verdicts";
import { applyCatalogue } from "../catalogue";
import catalogue from "./catalogue.json";
import { FILLING } from "./filling";
import { monthStart, playMonth } from "./month";
import { OWNER, takeSample } from "./owners";
import { respond } from "./responses";
import { reconcileStatement } from "./statement";
import type { Cast } from "./visit";

type Progress = (done: number, total: number) => void;

/** Nobody can sign in as these people: they have no password and no link. */
async function hire(system: OperatorCaller, name: string, role: Role): Promise<PersonCaller> {
  const { workspace } = system;
  const email = `${name.toLowerCase().replace(" ", ".")}@${workspace.name}.example.com`;
  const id = await ensureUser(installStore(), email, name);
  await addMember(system, id, { roles: [role] });
  return { kind: "person", workspace, id, email, holds: [role], groups: [] };
}

async function setUpShop(system: OperatorCaller, ownerId: string | undefined): Promise<Cast> {
  await change(system, (book) => {
    book.setSetting(FILLING, true);
    if (ownerId) book.setSetting(OWNER, ownerId);
  });
  await applyCatalogue(system, catalogue);
  const [can, scopes] = [["gate", "record"] as const, ["refunds:write"]];
  const { id } = await createKey(system, { can, scopes, name: "Support agent" });
  return {
    key: { kind: "key", workspace: system.workspace, id, holds: can, scopes },
    approvers: [await hire(system, "Dana Sample", "approver"), await hire(system, "Ravi Sample", "approver")],
    support: await hire(system, "Sam Sample", "support"),
    finance: await hire(system, "Fran Sample", "finance"),
  };
}

async function createNumbered(number = 1): Promise<Workspace> {
  try {
    return await createWorkspace(number === 1 ? "sample" : `sample-${number}`, { sample: true });
  } catch (error) {
    if (isRefusal(error) && error.code === "workspace_exists") return createNumbered(number + 1);
    throw error;
  }
}

async function makeSample(ownerId: string | undefined, onProgress?: Progress): Promise<Workspace> {
  const now = Date.now();
  const opening = addDays(dayOf(now), -61);
  const system = operator(await atTime(opening, createNumbered), "system");
  const cast = await atTime(opening, () => setUpShop(system, ownerId));
  await playMonth(cast, now, onProgress);
  await respond(cast, monthStart(now));
  await reconcileStatement(cast.finance, addDays(opening, 1), addDays(dayOf(now), -3));
  await judgeReleases(system);
  await change(system, (book) => book.setSetting(FILLING, false));
  return system.workspace;
}

/** Finds or makes a sample workspace. The user, if one is given, holds every role and grant there and only there. */
export async function openSample(caller: Caller, userId?: string, onProgress?: Progress): Promise<Workspace> {
  authorize(caller, "workspace:manage");
  // A reload and a second press, while the first is at work, wait for that one.
  return inTurn([`sample for ${userId}`], async () => {
    const workspace = (await takeSample(userId)) ?? (await makeSample(userId, onProgress));
    if (userId) await addMember(operator(workspace, "system"), userId, { roles: ROLES, grants: GRANTS });
    return workspace;
  });
}
