import { desc, eq, sql } from "drizzle-orm";
import { query } from "@/db/queries";
import { incidentMarks, incidentSteps } from "@/db/schema/incidents";
import { events } from "@/db/schema/log";
import { storeOf } from "@/db/store";
import { aliasOf, type Envelope, type LoggedEvent, ofType } from "@/lib/domain/envelope";
import { INCIDENT_EVENTS, namedBy, overlaps } from "@/lib/domain/incidents/model";
import type { Reach } from "@/lib/domain/incidents/reach";
import { filterWords, stepWords } from "@/lib/domain/incidents/words";
import { pausedWords } from "@/lib/domain/pauses";
import { detailOf } from "@/lib/server/core/log/bounded";
import { toLoggedEvent } from "@/lib/server/core/log/read";
import { authorize, type Caller, can } from "@/lib/server/platform/caller";
import { staffNames } from "../access/roster";
import { detailsOf, staffEnvelopes } from "../proof/staff-events";
import type { Incident } from "./incident";

export interface Moment {
  /** The event behind it. The first and the last change have none of their own. */
  seq?: number;
  at: string;
  type: "change" | "pause" | "resume" | "rules" | (typeof INCIDENT_EVENTS)[number];
  who?: string;
  what: string;
  note?: string;
  /** It had a note, which erasure or retention has removed. */
  noteGone?: boolean;
  /** The one action that it is about. */
  actionId?: string;
  /** Some of the marks that it made still stand. */
  canTakeBack?: boolean;
}

export interface Timeline {
  /** Oldest first. */
  moments: Moment[];
  /** Earlier steps did not fit. */
  cut: boolean;
}

const MOST_STEPS = 200;
const MOST_SURROUNDINGS = 50;

async function readSteps({ workspace }: Caller, id: string) {
  const { incidentId, seq, count } = incidentSteps;
  const detail = detailOf(seq);
  const itsMarks = query.select({ one: sql`1` }).from(incidentMarks).where(eq(incidentMarks.seq, seq)).limit(1);
  const rows = await storeOf(workspace)
    .select({ envelope: events.envelope, body: detail.body, count, stands: sql<boolean>`${itsMarks} is not null` })
    .from(incidentSteps)
    .innerJoin(events, eq(events.seq, seq))
    .leftJoinLateral(detail, sql`true`)
    .where(eq(incidentId, id))
    .orderBy(desc(seq))
    .limit(MOST_STEPS + 1);
  return rows.map((row) => ({ ...row, event: toLoggedEvent(row) }));
}

type Surrounding = Envelope<"pause.started" | "pause.resumed" | "tools.applied">;

/** The pauses that bear on it and the changes of the rules, from its first action until it was closed. */
async function surroundings({ workspace }: Caller, incident: Incident, since: string): Promise<Surrounding[]> {
  const { set, closedAt, pauseId } = incident;
  const all = await staffEnvelopes(workspace, ["pause.started", "pause.resumed", "tools.applied"]);
  const bears = (event: Surrounding): boolean =>
    event.event_type === "tools.applied" ||
    event.data.id === pauseId ||
    (set.filter !== null && overlaps(namedBy(event.data), set.filter));
  const isDuring = ({ recorded_at: at }: Surrounding): boolean => at >= since && (closedAt === null || at <= closedAt);
  return all.filter((event) => isDuring(event) && bears(event)).slice(0, MOST_SURROUNDINGS);
}

function surroundingWords(event: Surrounding): Pick<Moment, "type" | "what"> {
  if (event.event_type === "tools.applied") {
    return { type: "rules", what: `applied version ${event.data.version} of the rules` };
  }
  const [type, did] =
    event.event_type === "pause.started" ? (["pause", "paused"] as const) : (["resume", "resumed"] as const);
  return { type, what: `${did} ${pausedWords(event.data)}` };
}

function notesOf(caller: Caller, { envelope, detail }: LoggedEvent): Pick<Moment, "note" | "noteGone"> {
  // Why someone needed contact details is for the audit trail, as it is with any other reveal.
  if (envelope.event_type === "incident.exported" && !can(caller, "audit:read")) return {};
  return { note: detail?.reason, noteGone: detail === null && envelope.detail_digest !== undefined };
}

/** What happened and what was done about it, from the log. */
export async function timelineOf(
  caller: Caller,
  incident: Incident,
  { first, last, actions }: Reach,
): Promise<Timeline> {
  authorize(caller, "log:read");
  const { workspace } = caller;
  const since = first && first < incident.openedAt ? first : incident.openedAt;
  const [steps, around] = await Promise.all([readSteps(caller, incident.id), surroundings(caller, incident, since)]);
  const [details, names] = await Promise.all([
    detailsOf(workspace, around),
    staffNames(workspace, [...steps.map(({ event }) => event.envelope.by), ...around.map(({ by }) => by)]),
  ]);
  const placed = ({ seq, recorded_at, by = "" }: Envelope) => ({
    seq,
    at: recorded_at,
    who: names.get(by) ?? "Someone",
  });

  const moments: Moment[] = around.map((event) => ({
    ...placed(event),
    ...surroundingWords(event),
    note: details.get(event.seq)?.reason,
  }));
  for (const { event, count, stands } of steps.slice(0, MOST_STEPS)) {
    if (!ofType(...INCIDENT_EVENTS)(event)) continue;
    const { envelope } = event;
    const scope = envelope.event_type === "incident.scoped" && envelope.data.filter;
    moments.push({
      ...placed(envelope),
      ...notesOf(caller, event),
      type: envelope.event_type,
      what: stepWords(envelope, count) + (scope ? `: ${filterWords(scope)}` : ""),
      actionId: envelope.action_key && aliasOf(envelope.action_key),
      canTakeBack: stands,
    });
  }
  if (first) moments.push({ at: first, type: "change", what: actions === 1 ? "Its one change" : "Its first change" });
  if (last && actions > 1) moments.push({ at: last, type: "change", what: "Its latest change" });
  moments.sort((a, b) => a.at.localeCompare(b.at) || (a.seq ?? -1) - (b.seq ?? -1));
  return { moments, cut: steps.length > MOST_STEPS };
}
