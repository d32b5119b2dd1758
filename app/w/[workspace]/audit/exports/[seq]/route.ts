import { Readable } from "node:stream";
import { currentCaller } from "@/app/session";
import { errorResponse } from "@/lib/api/http";
import { fetchExport } from "@/lib/server/features/proof/export";

/** Streams an export that the caller has just logged with a reason. */
export async function GET(_request: Request, { params }: { params: Promise<{ seq: string }> }): Promise<Response> {
  const caller = await currentCaller("log:export");
  const seq = Number((await params).seq);
  try {
    const body = Readable.from(await fetchExport(caller, seq), { objectMode: false });
    return new Response(Readable.toWeb(body, { strategy: { highWaterMark: 1 } }) as ReadableStream, {
      headers: {
        "content-type": "application/jsonl; charset=utf-8",
        "content-disposition": `attachment; filename="deedbook-${caller.workspace.name}-${seq}.jsonl"`,
        "cache-control": "no-store",
      },
    });
  } catch (error) {
    return errorResponse(error);
  }
}
