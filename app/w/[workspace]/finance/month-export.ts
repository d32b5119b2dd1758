import { currentCaller } from "@/app/session";
import { errorResponse } from "@/lib/api/http";
import { postLedger } from "@/lib/server/features/finance/posting";
import { type Month, monthOf } from "@/lib/server/features/finance/report";
import type { Caller } from "@/lib/server/platform/caller";
import { type Params, paramsOf } from "@/lib/server/platform/filters";

/** A download about the month that the address names, from a ledger that is up to date. */
export const monthExport =
  (respond: (caller: Caller, month: Month, params: Params) => Response | Promise<Response>) =>
  async (request: Request): Promise<Response> => {
    const caller = await currentCaller("finance:read");
    const query = new URL(request.url).searchParams;
    try {
      const month = await monthOf(caller, query.get("month") ?? "", query.get("zone") ?? undefined);
      await postLedger(caller);
      return await respond(caller, month, paramsOf(query));
    } catch (error) {
      return errorResponse(error);
    }
  };
