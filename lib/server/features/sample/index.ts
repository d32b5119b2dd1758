import { eq } from "drizzle-orm";
import { anyOf } from "@/db/queries";
import { settings } from "@/db/schema/settings";
import { workspaces } from "@/db/schema/workspaces";
import { installStore, storeOf } from "@/db/store";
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
import { ensureUser } from "../access/accounts";
import { createKey } from "../access/credentials";
import { addMember } from "../access/members";
import { judgeReleases } from "../agents/verdicts";
import { applyCatalogue } from "../catalogue";
import catalogue from "./catalogue.json";
import { FILLING } from "./filling";
import { playMonth } from "./month";
import { reconcileStatement } from "./statement";
import type { Cast } from "./visit";

/** The id of the user whom a sample was given to. Each has their own, since they can do anything in it. */
const OWNER = "sample_owner";

type Progress = (done: number, total: number) => void;

/** Nobody can sign in as these people: they have no password and no link. */
async function hire(system: OperatorCaller, name: string, role: Role): Promise<PersonCaller> {
  const { workspace } = system;
  const email = `${name.toLowerCase().replace(" ", ".")}@${workspace.name}.example.com`;
  const id = await ensureUser(installStore(), email, name);
  await addMember(system, id, { roles: [role] });
  return { kind: "person", workspace, id, email, holds: [role], groups: [] };
}

async function setUpShop(system: OperatorCaller): Promise<Cast> {
  await change(system, (book) => book.setSetting(FILLING, true));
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

async function makeSample(onProgress?: Progress): Promise<Workspace> {
  const now = Date.now();
  const opening = addDays(dayOf(now), -31);
  const system = operator(await atTime(opening, createNumbered), "system");
  const cast = await atTime(opening, () => setUpShop(system));
  await playMonth(cast, now, onProgress);
  await reconcileStatement(cast.finance, addDays(opening, 1), addDays(dayOf(now), -3));
  await judgeReleases(system);
  await change(system, (book) => book.setSetting(FILLING, false));
  return system.workspace;
}

/** The user's own finished sample, or else one that the command line made for nobody. */
async function findSample(userId: string | undefined): Promise<(Workspace & { owned: boolean }) | undefined> {
  const samples = await installStore()
    .select()
    .from(workspaces)
    .where(eq(workspaces.sample, true))
    .orderBy(workspaces.id);
  const finished = [];
  for (const { id, name, logId, sample } of samples) {
    const rows = await storeOf({ id })
      .select()
      .from(settings)
      .where(anyOf(settings.name, [FILLING, OWNER]));
    const values = Object.fromEntries(rows.map((row) => [row.name, row.value]));
    if (values[FILLING] === false) finished.push({ workspace: { id, name, logId, sample }, owner: values[OWNER] });
  }
  const found = finished.find(({ owner }) => owner && owner === userId) ?? finished.find(({ owner }) => !owner);
  return found && { ...found.workspace, owned: found.owner !== undefined };
}

/** Finds or makes a sample workspace. The user, if one is given, holds every role and grant there and only there. */
export async function openSample(caller: Caller, userId?: string, onProgress?: Progress): Promise<Workspace> {
  authorize(caller, "workspace:manage");
  const { owned, ...workspace } = (await findSample(userId)) ?? { ...(await makeSample(onProgress)), owned: false };
  if (userId === undefined) return workspace;
  const system = operator(workspace, "system");
  await addMember(system, userId, { roles: ROLES, grants: GRANTS });
  if (!owned) await change(system, (book) => book.setSetting(OWNER, userId));
  return workspace;
}
