import { findings, toolHours, traceReviews } from "@/db/schema/findings";
import { filings } from "@/db/schema/history";
import { incidentMarks, incidentSteps, incidents } from "@/db/schema/incidents";
import { actionCounts, actions, conversations, traces } from "@/db/schema/read";
import { ScratchTable } from "@/db/scratch-table";

/** Commits work other rows out from these, so a wrong one spreads until it is mended. */
export const SOURCES: ScratchTable[] = [traces, filings, actions, toolHours].map((table) => new ScratchTable(table));

/** A wrong row in these spoils no other. */
const RESULTS = [actionCounts, conversations, findings, traceReviews, incidents, incidentSteps, incidentMarks];

/** Every table that a replay writes, in the order of mending. */
export const READ_TABLES: ScratchTable[] = [...SOURCES, ...RESULTS.map((table) => new ScratchTable(table))];
