import type { PersonCaller } from "@/lib/server/platform/caller";
import { isRefusal } from "@/lib/server/platform/errors";
import { admittedCaller } from "./session";

type Handler<Params> = (request: Request, context: { params: Promise<Params> }) => Promise<Response>;

const headers = { "cache-control": "no-store" };

/** A GET route for `useJson`. It finds the signed-in caller, and answers `{data}` or a refusal's `{error}`. */
export function jsonRoute<Params>(
  read: (caller: PersonCaller, params: Params, query: URLSearchParams) => Promise<unknown>,
): Handler<Params> {
  return async (request, { params }) => {
    try {
      const caller = await admittedCaller();
      return Response.json({ data: await read(caller, await params, new URL(request.url).searchParams) }, { headers });
    } catch (error) {
      if (!isRefusal(error)) throw error;
      return Response.json({ error: error.message }, { status: error.status, headers });
    }
  };
}
