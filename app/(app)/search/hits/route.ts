import { jsonRoute } from "@/app/json-route";
import { toHits } from "@/components/search/hit";
import { lookup } from "@/lib/server/features/search/lookup";

const SUGGESTIONS = 8;

export const GET = jsonRoute(async (caller, _, query) =>
  toHits(await lookup(caller, query.get("q") ?? "")).slice(0, SUGGESTIONS),
);
