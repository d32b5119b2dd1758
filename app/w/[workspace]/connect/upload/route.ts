import { Readable } from "node:stream";
import type { ReadableStream } from "node:stream/web";
import { admittedCaller } from "@/app/session";
import { errorResponse, json } from "@/lib/api/http";
import { emptyReport } from "@/lib/domain/import-report";
import { importFile } from "@/lib/server/features/import/import-file";
import { config } from "@/lib/server/platform/config";
import { Refusal } from "@/lib/server/platform/errors";

/** Next checks this for server actions, but not for route handlers. */
function isSameOrigin({ headers }: Request): boolean {
  const origin = URL.parse(headers.get("origin") ?? "");
  return origin !== null && (origin.host === headers.get("host") || origin.origin === config().publicUrl);
}

/** The body is one file, imported as it arrives and never written to disk. A server action would hold all of it. */
export async function POST(request: Request): Promise<Response> {
  try {
    const caller = await admittedCaller();
    if (!isSameOrigin(request)) throw new Refusal(403, "forbidden", "Upload files from Deedbook's own Connect page.");
    const query = new URL(request.url).searchParams;
    const report = emptyReport();
    const body = request.body ? Readable.fromWeb(request.body as ReadableStream) : Readable.from([]);
    await importFile(caller, query.get("name") ?? "", body, report);
    return json(report);
  } catch (error) {
    return errorResponse(error);
  }
}
