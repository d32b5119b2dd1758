import type { Workspace } from "@/lib/server/platform/caller";
import type { CsvColumns } from "@/lib/server/platform/csv";
import { subjectColumns } from "../findings/columns";
import type { AnswerRow } from "./rows";

export const answerColumns = (workspace: Workspace): CsvColumns<AnswerRow> => ({
  ...subjectColumns(workspace, (row: AnswerRow) => row),
  amount: (row) => row.amount,
  currency: (row) => row.amount?.currency,
  related_action_id: (row) => row.related?.actionId,
});
