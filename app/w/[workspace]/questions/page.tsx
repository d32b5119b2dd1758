import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { QuestionList } from "@/components/questions/question-list";
import { PageHeader } from "@/components/ui/page-header";
import { questionTotals } from "@/lib/server/features/questions/answer";

export const metadata: Metadata = { title: "Questions" };

export default async function QuestionsPage(): Promise<ReactNode> {
  const totals = await questionTotals(await currentCaller("log:read"));
  return (
    <div className="max-w-4xl">
      <PageHeader
        title="Questions"
        description="Seven ways in which an agent harms customers. Each can be split by agent version, so that a bad release shows."
      />
      <QuestionList totals={totals} explained />
    </div>
  );
}
