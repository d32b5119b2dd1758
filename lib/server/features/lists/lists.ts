import type { z } from "zod";
import type { ListSummary } from "@/lib/domain/slots";
import { ticketLink } from "@/lib/domain/ticket-link";
import { tookEffectWords } from "@/lib/domain/totals";
import { type ListName, links } from "@/lib/links";
import type { Caller, Workspace } from "@/lib/server/platform/caller";
import { type CsvColumns, csvResponse } from "@/lib/server/platform/csv";
import { invalid, notFound } from "@/lib/server/platform/errors";
import { type Params, readList } from "@/lib/server/platform/filters";
import { pageUrl } from "@/lib/server/platform/page-url";
import { everyItem } from "@/lib/server/platform/paging";
import type { SortedPaging, Sorts } from "@/lib/server/platform/sorting";
import type { Page } from "@/sdk/src/contract";
import { findingColumns, subjectColumns } from "../findings/columns";
import { findingFilterSchema } from "../findings/filter";
import { FINDING_SORTS, listFindings } from "../findings/list";
import { summarizeFindings } from "../findings/rhythm";
import { ticketPattern } from "../helpdesk/ticket-pattern";
import { ACTION_SORTS, type ActionItem, listActions } from "../reads/action-list";
import { CONVERSATION_SORTS } from "../reads/container-list";
import { type ConversationRow, listConversationRows } from "../reads/conversation-rows";
import { actionFilterSchema, containerFilterSchema } from "../reads/filters";
import { summarizeActions, summarizeConversations } from "../reads/summaries";

// Each list's summary and CSV, which read the same query as its page.

interface Definition<Schema extends z.ZodObject, Row> {
  schema: Schema;
  sorts: Sorts;
  read(caller: Caller, filter: z.output<Schema>, paging: SortedPaging): Promise<Page<Row>>;
  summarize(caller: Caller, filter: z.output<Schema>, zone: string): Promise<ListSummary>;
  columns(workspace: Workspace): CsvColumns<Row>;
  conversationOf(row: Row): string | null;
}

interface List {
  summary(caller: Caller, params: Params): Promise<ListSummary>;
  csv(caller: Caller, name: string, params: Params): Promise<Response>;
}

/** In another order than by time, each stretch costs a pass over the whole list. */
const ROWS_AT_ONCE = 2000;

function list<Schema extends z.ZodObject, Row>(definition: Definition<Schema, Row>): List {
  const { schema, sorts, read, summarize, columns, conversationOf } = definition;
  /** A file cannot say, as a page does, that part of its filter was left out. */
  function strictly(params: Params) {
    const view = readList(schema, params, sorts);
    if (view.problems.length > 0) throw invalid(view.problems.join("; "));
    return view;
  }
  return {
    summary: (caller, params) => summarize(caller, strictly(params).filter, `${params.zone}`),
    async csv(caller, name, params) {
      const pattern = await ticketPattern(caller);
      const { filter, sort } = strictly(params);
      const ticket = (row: Row) => ticketLink(pattern, conversationOf(row));
      const rows = everyItem((paging) => read(caller, filter, { ...paging, sort }), ROWS_AT_ONCE);
      return csvResponse(name, { ...columns(caller.workspace), ...(pattern && { ticket }) }, rows);
    },
  };
}

const actionColumns = (workspace: Workspace): CsvColumns<ActionItem> => ({
  ...subjectColumns(workspace, (row: ActionItem) => row),
  asked: (row) => row.amount,
  asked_currency: (row) => row.amount?.currency,
  kind: (row) => row.kind,
  target: (row) => row.target?.name,
  findings: (row) => row.findings.join(" "),
});

const conversationColumns = (workspace: Workspace): CsvColumns<ConversationRow> => ({
  conversation_id: (row) => row.conversation_id,
  began_at: (row) => row.at,
  customer_id: (row) => row.customer_id,
  customer_alias: (row) => row.customer?.alias,
  agent: (row) => row.agent,
  opening: (row) => row.opening,
  actions: (row) => row.actions,
  took_effect: (row) => tookEffectWords(row.tookEffect),
  states: (row) => row.states.join(" "),
  findings: (row) => row.findings.join(" "),
  link: (row) => pageUrl(workspace, links.conversation(row.conversation_id)),
});

const LISTS: Record<ListName, List> = {
  actions: list({
    schema: actionFilterSchema,
    sorts: ACTION_SORTS,
    read: listActions,
    summarize: summarizeActions,
    columns: actionColumns,
    conversationOf: (row) => row.conversationId,
  }),
  conversations: list({
    schema: containerFilterSchema,
    sorts: CONVERSATION_SORTS,
    read: listConversationRows,
    summarize: summarizeConversations,
    columns: conversationColumns,
    conversationOf: (row) => row.conversation_id,
  }),
  findings: list({
    schema: findingFilterSchema,
    sorts: FINDING_SORTS,
    read: listFindings,
    summarize: summarizeFindings,
    columns: findingColumns,
    conversationOf: (row) => row.action.conversationId,
  }),
};

export function listNamed(name: string): List {
  if (!Object.hasOwn(LISTS, name)) throw notFound("list");
  return LISTS[name as ListName];
}
