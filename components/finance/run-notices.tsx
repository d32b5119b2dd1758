import type { ReactNode } from "react";
import { Anchor } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { monthName } from "@/lib/domain/ledger/months";
import { formatCount, listed, plural } from "@/lib/domain/words";
import type { Note } from "@/lib/server/features/finance/notes";
import type { Run } from "@/lib/server/features/finance/runs";
import { wordChange } from "./consequence";
import { Noted } from "./noted";

interface RunNoticesProps {
  run: Run;
  takenBack?: Note;
  /** The first open month, if the run has days in a closed one. */
  adjusts?: string;
}

/** What must not be missed about a run. */
export function RunNotices({ run, takenBack, adjusts }: RunNoticesProps): ReactNode {
  const { file, summary, events, draft } = run;
  const { seen = 0, elsewhere, change, control } = summary;
  const refundRows = control.reduce((sum, { rows }) => sum + rows, 0);
  const unknown = file.unknownTypes?.map(
    ({ type, rows, firstLine }) => `“${type}” (${plural(rows, "row")}, first on line ${firstLine})`,
  );
  return (
    <div className="mb-6 flex flex-col gap-2 empty:hidden">
      {takenBack && (
        <Notice tone="waiting" title="This run was taken back, and counts for nothing">
          <Noted note={takenBack} />
        </Notice>
      )}
      {draft && (
        <Notice tone="accent" title="This is a dry run">
          Nothing has changed yet. Applying it saves the run and adds {plural(events, "event")} to the log.{" "}
          {change && events > 0 && wordChange(change)}{" "}
          {seen > 0 && (
            <b>
              An earlier run had {seen === refundRows ? "all" : formatCount(seen)} of its{" "}
              {plural(refundRows, "refund row")}, and none counts twice.
            </b>
          )}
        </Notice>
      )}
      {adjusts && (
        <Notice title="This statement has days in a closed month">
          The figures that were signed stay as they are. What you change here counts as an adjustment in{" "}
          {monthName(adjusts)}.
        </Notice>
      )}
      {elsewhere && (
        <Notice tone="waiting" title="This may be another account's statement">
          {plural(elsewhere.rows, "row")} would match refunds of the account {elsewhere.account}, and this run is for{" "}
          {run.account}.
        </Notice>
      )}
      {unknown && (
        <div id="unknown">
          <Notice tone="waiting" title="Rows of an unknown type may take money out">
            {listed(unknown)}. They were not read as refunds. If they are, upload the file again and choose its columns
            yourself.
          </Notice>
        </div>
      )}
      {file.unreadableRows > 0 && (
        <Notice tone="danger" title={`${plural(file.unreadableRows, "row")} could not be read`}>
          A refund among them is missing from this result.{" "}
          <Anchor href="#unreadable" className="link">
            See the lines and causes
          </Anchor>
          .
        </Notice>
      )}
    </div>
  );
}
