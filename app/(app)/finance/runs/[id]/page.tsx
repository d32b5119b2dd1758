import type { Metadata } from "next";
import type { ReactNode } from "react";
import { orNotFound } from "@/app/or-not-found";
import { currentCaller } from "@/app/session";
import { financeLinks } from "@/components/finance/links";
import { RunLines, viewsOf } from "@/components/finance/run-lines";
import { formatDays } from "@/components/finance/run-list";
import { ControlTotals, OutcomeTotals, UnreadableRows } from "@/components/finance/run-totals";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { ExportLink } from "@/components/ui/export-link";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import { Section } from "@/components/ui/section";
import { Time } from "@/components/ui/time";
import { formatCount, plural } from "@/lib/domain/words";
import { staffNames } from "@/lib/server/features/access/roster";
import { listLines } from "@/lib/server/features/finance/lines";
import { getRun, type Run } from "@/lib/server/features/finance/runs";
import { periodOf } from "@/lib/server/features/finance/statement-file";
import { can } from "@/lib/server/platform/caller";
import { apply, discard } from "../../actions";

export const metadata: Metadata = { title: "Statement" };

interface RunPageProps {
  params: Promise<{ id: string }>;
  searchParams: Promise<{ show?: string; after?: string }>;
}

function RunButtons({ run }: { run: Run }): ReactNode {
  const id = <input type="hidden" name="id" value={run.id} />;
  return (
    <>
      {run.draft && (
        <ActionForm action={discard}>
          {id}
          <Submit variant="secondary">Discard</Submit>
        </ActionForm>
      )}
      <ActionForm action={apply}>
        {id}
        <Submit variant={run.draft ? "primary" : "secondary"}>{run.draft ? "Apply to the log" : "Match again"}</Submit>
      </ActionForm>
    </>
  );
}

export default async function RunPage({ params, searchParams }: RunPageProps): Promise<ReactNode> {
  const caller = await currentCaller("finance:read");
  const run = await getRun(caller, (await params).id).catch(orNotFound);
  const { show, after: place = "" } = await searchParams;
  const views = viewsOf(run);
  const view = (views.find((one) => one.view === show) ?? views[0])?.view;
  const after = view === show && /^\d{1,9}$/.test(place) ? Number(place) : undefined;
  const [page, names] = await Promise.all([
    view && listLines(caller, run, view, { after }),
    staffNames(caller.workspace, [run.runBy]),
  ]);
  const canWork = can(caller, "finance:work");
  const { file, events } = run;

  return (
    <div className="max-w-6xl">
      <PageHeader
        title={`Statement for ${formatDays(run.fromDay, run.toDay)}`}
        back={{ href: "/finance", label: "Finance" }}
        description={
          <>
            {file.format}. Days are in {run.timeZone}. Run <Time at={run.runAt} /> by {names.get(run.runBy)}
            {!run.draft && `, adding ${plural(events, "event")} to the log`}.
          </>
        }
      >
        <ExportLink href={`${financeLinks.run(run.id)}/export`} />
        {canWork && <RunButtons run={run} />}
      </PageHeader>
      <div className="mb-6 flex flex-col gap-2 empty:hidden">
        {run.draft && (
          <Notice tone="accent" title="This is a dry run">
            Nothing has changed yet. Applying it saves the run and adds {plural(events, "event")} to the log.
          </Notice>
        )}
        {file.unreadableRows > 0 && (
          <Notice tone="danger" title={`${plural(file.unreadableRows, "row")} could not be read`}>
            A refund among them is missing from this result.{" "}
            <a href="#unreadable" className="link">
              See the lines and causes
            </a>
            .
          </Notice>
        )}
      </div>
      <div className="grid gap-x-6 xl:grid-cols-[3fr_2fr]">
        <Section title="Result" description="In the customer's currency.">
          <OutcomeTotals summary={run.summary} />
        </Section>
        <Section title="Control totals" description="Every row, with amounts as the file has them.">
          <ControlTotals run={run} />
        </Section>
      </div>
      <Section title="Refunds">
        <RunLines run={run} view={view} page={page} after={after} period={periodOf(run)} canWork={canWork} />
      </Section>
      {file.unreadableRows > 0 && (
        <Section
          id="unreadable"
          title="Unreadable rows"
          description={`${file.unreadable.length < file.unreadableRows ? `The first ${formatCount(file.unreadable.length)}. ` : ""}Mend them and upload the file again. What is already in the log is not added twice.`}
        >
          <UnreadableRows file={file} />
        </Section>
      )}
    </div>
  );
}
