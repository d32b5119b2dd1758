import { notFound } from "next/navigation";
import type { NextRequest } from "next/server";
import { currentCaller } from "@/app/session";
import { isQuestionId } from "@/lib/domain/questions";
import { answerColumns } from "@/lib/server/features/questions/columns";
import { questionRows } from "@/lib/server/features/questions/rows";
import { questionFilterSchema } from "@/lib/server/features/questions/source";
import { csvResponse } from "@/lib/server/platform/csv";
import { paramsOf, readList } from "@/lib/server/platform/filters";
import { everyItem } from "@/lib/server/platform/paging";

export async function GET(request: NextRequest, { params }: { params: Promise<{ id: string }> }): Promise<Response> {
  const caller = await currentCaller("log:read");
  const { id } = await params;
  if (!isQuestionId(id)) notFound();
  const { filter } = readList(questionFilterSchema, paramsOf(request.nextUrl.searchParams));
  const rows = everyItem((paging) => questionRows(caller, id, filter, paging));
  return csvResponse(id, answerColumns(caller.workspace), rows);
}
