import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { logHeads } from "@/db/schema/log";
import { storeOf } from "@/db/store";
import { currenciesOf, NET_PAID, sumOf } from "@/lib/domain/ledger/figures";
import { getAction } from "@/lib/server/core/gate";
import { recordEvents } from "@/lib/server/core/record/record";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { listLines } from "@/lib/server/features/finance/lines";
import { confirmPairs } from "@/lib/server/features/finance/pairs";
import { carriedForwardIn, monthReport } from "@/lib/server/features/finance/report";
import { listFindings } from "@/lib/server/features/findings/list";
import { caseJson, caseLines } from "../../support/cases";
import { scratchFolder } from "../../support/install";
import { newWorkspace } from "../../support/people";

export function fileWith(content, name = "statement.csv") {
  const path = join(scratchFolder(), name);
  writeFileSync(path, content);
  return path;
}

export const statementPath = (name) => join(import.meta.dirname, "../../fixtures/statements", name);

export const stripeFile = (...rows) =>
  fileWith(
    ["balance_transaction_id,created_utc,currency,gross,reporting_category,source_id,charge_id", ...rows].join("\n"),
  );

export function booksIn(team, finance) {
  const open = async (kind) => (await listFindings(team.operator, { kind, status: "open" })).items;
  const suggested = async (run) =>
    (await listLines(finance, run, "suggested")).lines.map(({ row, log, suggestion }) => ({
      rowId: row.id,
      actionKey: log.actionKey,
      further: suggestion.further,
    }));
  return {
    ...team,
    finance,
    action: (id) => getAction(team.operator, id),
    async record(...events) {
      const { rejected } = await recordEvents(team.operator, events);
      if (rejected.length > 0) throw new Error(rejected[0].message);
    },
    open,
    suggested,
    confirmAll: async (run) => confirmPairs(finance, run.id, await suggested(run)),
    /** Each open case's action and excess. */
    cases: async () =>
      (await open("duplicate_effect")).map(({ action, amount }) => [action.actionId, amount.minor]).sort(),
    caseOf: async (actionId) =>
      (await listFindings(team.operator, { kind: "duplicate_effect", action_id: actionId })).items[0].id,
    logSize: async () => (await storeOf(team.workspace).select().from(logHeads))[0].size,
    /** A month's figures in one currency, without those that are zero. An adjustment's name starts with `adjusted_`. */
    async figures(month = "2026-07", wanted = undefined) {
      const report = await monthReport(finance, month);
      const currency = wanted ?? currenciesOf([...report.figures, ...report.broughtForward]).at(-1);
      const sums = {
        net: sumOf(report.figures, NET_PAID, { currency, adjusts: false }),
        still_open: carriedForwardIn(report, currency),
      };
      for (const { type, adjusts, minor } of report.figures.filter((one) => one.currency === currency)) {
        const name = adjusts ? `adjusted_${type}` : type;
        if (name !== "paid") sums[name] = (sums[name] ?? 0) + minor;
      }
      return Object.fromEntries(Object.entries(sums).filter(([, minor]) => minor !== 0));
    },
  };
}

/** A workspace with the worked catalogue and any further tools, these events, and a member of finance. */
export async function newBooks(events = [], edit = (tools) => tools) {
  const team = await newWorkspace();
  await applyCatalogue(team.operator, { tools: edit(caseJson("tools.json").tools) });
  const books = booksIn(team, await team.person("finance"));
  if (events.length > 0) await books.record(...events);
  return books;
}

export const julyBooks = () => newBooks(caseLines("month.jsonl"));

/** Refunds of April 2026 in euros and of October 2025 in dollars, some unknown and some retried. */
export const retriedBooks = () =>
  newBooks(
    readFileSync(statementPath("statement-events.jsonl"), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  );

export const NO_ID_MAPPING = {
  time: "Booked",
  amount: "Sum",
  currency: "Ccy",
  refunds: "by_type",
  type: "Kind",
  refund_types: ["Refund"],
};
