import { jsonRoute } from "@/app/json-route";
import { sealOf } from "@/lib/server/features/proof/seal";

export const GET = jsonRoute(async (caller) => ({ workspace: caller.workspace.name, ...(await sealOf(caller)) }));
