import { jsonRoute } from "@/app/json-route";
import { readEvent } from "@/lib/server/features/reads/event-list";

export const GET = jsonRoute<{ seq: string }>((caller, { seq }) => readEvent(caller, Number(seq)));
