import { jsonRoute } from "@/app/json-route";
import { unpadded } from "@/lib/links";
import { previewAction } from "@/lib/server/features/reads/previews";

export const GET = jsonRoute<{ id: string }>((caller, { id }) => previewAction(caller, unpadded(id)));
