import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { AgentsHeader } from "@/components/agents/agents-header";
import { QuestionList } from "@/components/questions/question-list";
import { readPerformance } from "@/lib/server/features/agents/performance";
import { type Params, periodSchema, readList } from "@/lib/server/platform/filters";

export const metadata: Metadata = { title: "Seven questions" };

export default async function QuestionsPage({ searchParams }: { searchParams: Promise<Params> }): Promise<ReactNode> {
  const caller = await currentCaller("log:read");
  const asked = readList(periodSchema, await searchParams);
  const performance = await readPerformance(caller, asked.filter);
  return (
    <div className="max-w-6xl">
      <AgentsHeader path="/questions" asked={asked} shown={performance} />
      <QuestionList performance={performance} explained />
    </div>
  );
}
