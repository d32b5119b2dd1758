import type { Metadata } from "next";
import { type ReactNode, Suspense } from "react";
import { orNotFound } from "@/app/or-not-found";
import { redirect } from "@/app/redirect";
import { currentCaller } from "@/app/session";
import { financeLinks } from "@/components/finance/links";
import { LooseEnds } from "@/components/finance/loose-ends";
import { ReasonDialog } from "@/components/finance/reason-dialog";
import { RunLines, viewsOf } from "@/components/finance/run-lines";
import { formatDays } from "@/components/finance/run-list";
import { RunNotices } from "@/components/finance/run-notices";
import { ControlTotals, OutcomeTotals, UnreadableRows } from "@/components/finance/run-totals";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { ExportLink } from "@/components/ui/export-link";
import { Link } from "@/components/ui/link";
import { PageHeader } from "@/components/ui/page-header";
import { Section } from "@/components/ui/section";
import { Time } from "@/components/ui/time";
import { looseEndsOf } from "@/lib/domain/matching/loose-ends";
import { REFUND_KIND } from "@/lib/domain/matching/model";
import { formatMoney } from "@/lib/domain/money";
import { formatCount, listed, plural } from "@/lib/domain/words";
import { staffNames } from "@/lib/server/features/access/roster";
import { refundedFrom } from "@/lib/server/features/finance/ledger";
import { listLines } from "@/lib/server/features/finance/lines";
import { notesAt } from "@/lib/server/features/finance/notes";
import { postLedger } from "@/lib/server/features/finance/posting";
import { getRun, type Run } from "@/lib/server/features/finance/runs";
import { adjustedMonth } from "@/lib/server/features/finance/seals";
import { periodOf } from "@/lib/server/features/finance/statement-file";
import { type Caller, can } from "@/lib/server/platform/caller";
import { apply, discard, previewRunBack, takeRunBack } from "../../actions";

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
      {!run.draft && (
        <ReasonDialog
          label="Take back"
          title="Take back this run"
          description="Its pairs, and all that it told the log, no longer count, except what another run bears out. The log keeps both steps."
          verb="Take back the run"
          action={takeRunBack}
          preview={previewRunBack}
          fields={{ id: run.id }}
        />
      )}
      <ActionForm
        action={apply}
        basedOn={run.draft ? run.summary.change?.version : undefined}
        className="flex max-w-72 flex-col gap-3"
      >
        {id}
        <Submit variant={run.draft ? "primary" : "secondary"}>{run.draft ? "Apply to the log" : "Match again"}</Submit>
      </ActionForm>
    </>
  );
}

/** The run beside the books, which also count what other runs and webhooks have said. */
async function InTheLedger({ caller, run }: { caller: Caller; run: Run }): Promise<ReactNode> {
  const { account, toDay, timeZone: zone } = run;
  await postLedger(caller);
  const refunded = await refundedFrom(caller, account, periodOf(run));
  const href = financeLinks.ledger({
    month: toDay.slice(0, 7),
    zone,
    account,
    kind: REFUND_KIND,
    type: ["paid", "returned"],
  });
  return (
    <p className="mt-2 text-sm text-muted">
      For these days the{" "}
      <Link href={href} prefetch={false} className="link">
        ledger
      </Link>{" "}
      has {listed(refunded.map(formatMoney)) || "nothing"} refunded from this account, duplicates included and staff's
      own refunds left out.
    </p>
  );
}

export default async function RunPage({ params, searchParams }: RunPageProps): Promise<ReactNode> {
  const caller = await currentCaller("finance:read");
  const { id } = await params;
  const run = await getRun(caller, id).catch(orNotFound);
  if (run.id !== id) redirect(caller, financeLinks.run(run.id));
  const { show, after: place = "" } = await searchParams;
  const views = viewsOf(run);
  const view = (views.find((one) => one.view === show) ?? views[0])?.view;
  const after = view === show && /^\d{1,9}$/.test(place) ? Number(place) : undefined;
  const stands = run.takenBackSeq === null;
  const ends = stands && !run.draft ? looseEndsOf(run) : [];
  const [page, names, notes, adjusts] = await Promise.all([
    view && listLines(caller, run, view, { after }),
    staffNames(caller.workspace, [run.runBy]),
    notesAt(caller, [run.takenBackSeq, ...ends.map(({ explainedSeq }) => explainedSeq)]),
    stands ? adjustedMonth(caller, periodOf(run)) : undefined,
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
            {file.format}, of the account “{run.account}”. Days are in {run.timeZone}. Run <Time at={run.runAt} /> by{" "}
            {names.get(run.runBy)}
            {!run.draft && `, adding ${plural(events, "event")} to the log`}.
          </>
        }
      >
        <ExportLink href={`${financeLinks.run(run.id)}/export`} />
        {canWork && stands && <RunButtons run={run} />}
      </PageHeader>
      <RunNotices
        run={run}
        adjusts={adjusts}
        takenBack={run.takenBackSeq === null ? undefined : notes.get(run.takenBackSeq)}
      />
      <div className="grid gap-x-6 xl:grid-cols-[3fr_2fr]">
        <Section title="Result" description="In the customer's currency.">
          <OutcomeTotals summary={run.summary} />
          {stands && !run.draft && (
            <Suspense>
              <InTheLedger caller={caller} run={run} />
            </Suspense>
          )}
        </Section>
        <Section title="Control totals" description="Every row, with amounts as the file has them.">
          <ControlTotals run={run} />
        </Section>
      </div>
      {ends.length > 0 && (
        <Section
          title="To explain"
          description="Before the month is closed, pair these lines or say why they may stay."
        >
          <div className="card px-3">
            <LooseEnds runId={run.id} ends={ends} notes={notes} canWork={canWork} />
          </div>
        </Section>
      )}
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
