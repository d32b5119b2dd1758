import type { NextRequest } from "next/server";
import { currentCaller } from "@/app/session";
import { listNamed } from "@/lib/server/features/lists/lists";
import { isRefusal } from "@/lib/server/platform/errors";
import { paramsOf } from "@/lib/server/platform/filters";

export async function GET(request: NextRequest, { params }: { params: Promise<{ name: string }> }): Promise<Response> {
  const caller = await currentCaller("log:read");
  const { name } = await params;
  try {
    return await listNamed(name).csv(caller, name, paramsOf(request.nextUrl.searchParams));
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return new Response(error.message, { status: error.status });
  }
}
