import { jsonRoute } from "@/app/json-route";
import { unpadded } from "@/lib/links";
import { previewConversation } from "@/lib/server/features/reads/previews";

export const GET = jsonRoute<{ id: string }>((caller, { id }) => previewConversation(caller, unpadded(id)));
