import { jsonRoute } from "@/app/json-route";
import { previewConversation } from "@/lib/server/reads/previews";

export const GET = jsonRoute<{ id: string }>((caller, { id }) => previewConversation(caller, id));
