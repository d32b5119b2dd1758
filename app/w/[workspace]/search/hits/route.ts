import { jsonRoute } from "@/app/json-route";
import { findHits } from "../find-hits";

const SUGGESTIONS = 8;

export const GET = jsonRoute(
  async (caller, _, query) => (await findHits(caller, query.get("q") ?? "", { first: SUGGESTIONS })).hits,
);
