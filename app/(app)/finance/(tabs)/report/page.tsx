import { CalendarDays } from "lucide-react";
import type { Metadata } from "next";
import Form from "next/form";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { ReportTable } from "@/components/finance/report-table";
import { formatDays } from "@/components/finance/run-list";
import { ZoneInput } from "@/components/finance/zone-input";
import { Button } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { ExportLink } from "@/components/ui/export-link";
import { Field, Input } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/section";
import { withQuery } from "@/lib/links";
import { monthReport, usualMonth } from "@/lib/server/features/finance/report";
import { isRefusal } from "@/lib/server/platform/errors";

export const metadata: Metadata = { title: "Month report" };

export default async function ReportPage(props: {
  searchParams: Promise<{ month?: string; zone?: string }>;
}): Promise<ReactNode> {
  const caller = await currentCaller("finance:read");
  const [asked, usual] = await Promise.all([props.searchParams, usualMonth(caller)]);
  const month = String(asked.month || usual.month);
  const zone = String(asked.zone || usual.timeZone);
  const report = await monthReport(caller, month, zone).catch((error) =>
    isRefusal(error) ? error : Promise.reject(error),
  );
  return (
    <div className="max-w-4xl">
      <Form
        action="/finance/report"
        key={`${month} ${zone}`}
        className="mb-6 flex flex-wrap items-end gap-3 print:hidden"
      >
        <Field label="Month">
          <Input type="month" name="month" defaultValue={month} placeholder="2026-07" required />
        </Field>
        <Field label="Time zone">
          <ZoneInput name="zone" defaultValue={zone} />
        </Field>
        <Button type="submit">Show</Button>
      </Form>
      {isRefusal(report) ? (
        <Notice tone="danger" role="alert">
          {report.message}
        </Notice>
      ) : (
        <Section
          title={`${formatDays(report.from, report.to)}, ${report.timeZone}`}
          description="As the log stands now. A case belongs to the month of its action."
          aside={<ExportLink href={withQuery("/finance/report/export", { month, zone })} />}
        >
          {report.rows.length > 0 ? (
            <ReportTable rows={report.rows} />
          ) : (
            <EmptyState
              icon={CalendarDays}
              title="No refunds in this month"
              description="The report counts the actions of tools whose kind, in the catalogue, is “refund”."
            />
          )}
        </Section>
      )}
    </div>
  );
}
