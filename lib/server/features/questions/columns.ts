import type { CsvColumns } from "@/lib/server/platform/csv";
import { subjectColumns } from "../findings/columns";
import type { AnswerRow } from "./rows";

export const ANSWER_COLUMNS: CsvColumns<AnswerRow> = {
  ...subjectColumns((row: AnswerRow) => row),
  amount: (row) => row.amount,
  currency: (row) => row.amount?.currency,
  related_action_id: (row) => row.related?.actionId,
};
