import { jsonRoute } from "@/app/json-route";
import { previewConversation } from "@/lib/server/features/reads/previews";

export const GET = jsonRoute<{ id: string }>((caller, { id }) => previewConversation(caller, id));
