import { jsonRoute } from "@/app/json-route";
import { listNamed } from "@/lib/server/features/lists/lists";
import { paramsOf } from "@/lib/server/platform/filters";

export const GET = jsonRoute<{ name: string }>((caller, { name }, query) =>
  listNamed(name).summary(caller, paramsOf(query)),
);
