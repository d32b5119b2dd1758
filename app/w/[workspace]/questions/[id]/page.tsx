import { CircleCheck, X } from "lucide-react";
import type { Metadata } from "next";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { z } from "zod";
import { currentCaller } from "@/app/session";
import { AnswerRows } from "@/components/questions/answer-rows";
import { Overview } from "@/components/questions/overview";
import { PeriodPicker } from "@/components/questions/period-picker";
import { ButtonLink } from "@/components/ui/button";
import { Chip } from "@/components/ui/chip";
import { EmptyState } from "@/components/ui/empty-state";
import { ExportLink } from "@/components/ui/export-link";
import { IgnoredFilters } from "@/components/ui/ignored-filters";
import { PageHeader } from "@/components/ui/page-header";
import { Pager } from "@/components/ui/pager";
import { Section } from "@/components/ui/section";
import { Tabs } from "@/components/ui/tabs";
import { isQuestionId, QUESTIONS, RETRY_GROUPS } from "@/lib/domain/questions";
import { withQuery } from "@/lib/links";
import { answerQuestion } from "@/lib/server/features/questions/answer";
import { questionRows } from "@/lib/server/features/questions/rows";
import { questionFilterSchema } from "@/lib/server/features/questions/source";
import { type Params, readList } from "@/lib/server/platform/filters";

const querySchema = questionFilterSchema.extend({ split: z.stringbool().optional() });

interface Props {
  params: Promise<{ id: string }>;
  searchParams: Promise<Params>;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  const { id } = await params;
  return { title: isQuestionId(id) ? QUESTIONS[id].title : "Questions" };
}

export default async function QuestionPage({ params, searchParams }: Props): Promise<ReactNode> {
  const caller = await currentCaller("log:read");
  const { id } = await params;
  if (!isQuestionId(id)) notFound();
  const { filter, cursor, problems } = readList(querySchema, await searchParams);
  const [answer, rows] = await Promise.all([
    answerQuestion(caller, id, filter),
    questionRows(caller, id, filter, { cursor }),
  ]);

  const question = QUESTIONS[id];
  const path = `/questions/${id}`;
  const hrefOf = (change: z.infer<typeof querySchema>): string => withQuery(path, { ...filter, ...change });
  const { by = "customer", split = false } = filter;
  const { from, to, ...kept } = filter;

  return (
    <>
      <PageHeader
        title={question.title}
        description={`${question.asks} ${question.counts}`}
        back={{ href: "/questions", label: "Questions" }}
      >
        <ExportLink href={withQuery(`${path}/csv`, filter)} />
      </PageHeader>
      <IgnoredFilters problems={problems} />
      {id === "retries" && (
        <Tabs
          label="Group retries"
          tabs={RETRY_GROUPS.map((group) => ({
            href: hrefOf({ by: group, focus: undefined }),
            label: `By ${group}`,
            current: group === by,
          }))}
        />
      )}
      <div className="mb-4 flex flex-wrap items-center justify-between gap-2">
        <PeriodPicker path={path} period={filter} keep={kept} />
        <div className="flex flex-wrap gap-1">
          {filter.release && (
            <Chip href={hrefOf({ release: undefined })} on>
              Only {filter.release} <X aria-label="Remove this filter" />
            </Chip>
          )}
          <Chip href={hrefOf({ split: split ? undefined : true })} on={split}>
            Split by agent version
          </Chip>
        </div>
      </div>
      {answer.total === 0 ? (
        <EmptyState
          icon={CircleCheck}
          title={`None ${filter.release ? "for this version " : ""}${from || to ? "in this time range" : "so far"}`}
          description="This page fills by itself as such actions are recorded."
        >
          {(from || to) && <ButtonLink href={withQuery(path, kept)}>Look at all time</ButtonLink>}
        </EmptyState>
      ) : (
        <>
          <Overview
            question={question}
            answer={answer}
            split={split}
            release={filter.release}
            hrefOf={(change) => hrefOf({ focus: undefined, ...change })}
          />
          <Section
            id="rows"
            title="The actions behind it"
            aside={
              filter.focus && (
                <Chip href={hrefOf({ focus: undefined })} on>
                  {filter.focus} <X aria-label="Remove this filter" />
                </Chip>
              )
            }
          >
            {rows.items.length > 0 ? (
              <AnswerRows id={id} rows={rows.items} />
            ) : (
              <EmptyState title="No action matches this filter" />
            )}
            <Pager
              cursor={cursor}
              nextCursor={rows.next_cursor}
              hrefOf={(next) => `${withQuery(path, { ...filter, cursor: next })}#rows`}
            />
          </Section>
        </>
      )}
    </>
  );
}
