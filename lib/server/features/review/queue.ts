import type { Fragment } from "postgres";
import { sql } from "@/db/client";
import type { ToolEntry } from "@/lib/domain/catalogue";
import { DEFAULT_SAMPLE_RATE, sampleBound } from "@/lib/domain/review";
import { settingsOf } from "@/lib/server/core/log/settings";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { keysOf } from "@/lib/server/platform/keys";
import { type Subject, type SubjectRow, subjectColumns, toSubject } from "../findings/subject";
import { dailySums } from "../questions/source";

/** The queue is for judging how the agent does now, so it looks no further back than this many actions. */
const LOOK_BACK = 50_000;

/** How much of the queue is read at a time. */
export const QUEUE_LENGTH = 50;

/** An action `a` that completed, in a trace where no finding holds and nothing is still under way. */
const isNormal = (): Fragment => sql()`a.state = 'completed' and a.finding_kinds is null
  and not coalesce((
    select bool_or(finding_kinds is not null or state in ('awaiting_approval', 'started', 'pending'))
    from actions where trace_key = a.trace_key), false)`;

const isSampled = (entry?: ToolEntry): entry is ToolEntry => entry?.review_mode === "sample" && entry.sample_rate !== 0;

/** For each tool in use that is now in `sample` mode, the bound below which its traces are sampled. */
async function sampleBounds(caller: Caller): Promise<Record<string, string>> {
  const [{ catalogue }, used] = await Promise.all([
    settingsOf(caller.workspace),
    sql()<{ tool: string; operation: string }[]>`select distinct a.tool, a.operation ${dailySums(caller, {})}`,
  ]);
  return Object.fromEntries(
    used.flatMap(({ tool, operation }) => {
      const entry = catalogue.find(tool, operation)?.entry;
      return isSampled(entry) ? [[`${tool}\n${operation}`, sampleBound(entry.sample_rate ?? DEFAULT_SAMPLE_RATE)]] : [];
    }),
  );
}

/** The newest sampled traces that have no verdict yet, each named by an action that put it there. */
export async function reviewQueue(caller: Caller): Promise<Subject[]> {
  authorize(caller, "log:read");
  const bounds = await sampleBounds(caller);
  const widest = Object.values(bounds).sort().at(-1);
  if (widest === undefined) return [];
  const db = sql();
  const { id } = caller.workspace;
  const subjectKey = () => db`coalesce(a.trace_key, a.key)`;
  // Only the trace's latest sampled action stands for it, so that the limit counts traces.
  const rows = await db<SubjectRow[]>`
    select ${subjectColumns()}
    from (select * from actions where workspace_id = ${id} order by at desc, first_seq desc limit ${LOOK_BACK}) a
    where case when ${subjectKey()} < ${widest} and ${inSample(bounds, "a")} then
      not exists (select from trace_reviews where workspace_id = ${id} and subject_key = ${subjectKey()})
      and ${isNormal()}
      and not exists (
        select from actions later where later.trace_key = a.trace_key and later.first_seq > a.first_seq
          and later.state = 'completed' and ${inSample(bounds, "later")})
    end
    order by a.at desc, a.first_seq desc limit ${QUEUE_LENGTH}`;
  return rows.map(toSubject);
}

function inSample(bounds: Record<string, string>, table: string): Fragment {
  const db = sql();
  const row = db(table);
  return db`coalesce(${row}.trace_key, ${row}.key)
    < (${JSON.stringify(bounds)}::text::jsonb ->> concat(${row}.tool, chr(10), ${row}.operation)) collate "C"`;
}

const PEERS = 3;
const PEERS_AMONG = 5000;

/** Normal traces of the same tool, nearest in time to an incident, to compare it with. */
export async function normalPeers(caller: Caller, incident: Subject, at: string): Promise<Subject[]> {
  authorize(caller, "log:read");
  const db = sql();
  const { tool, operation, actionId } = incident;
  const side = (when: Fragment, order: Fragment) => db`(
    select * from (
      select * from actions a where workspace_id = ${caller.workspace.id} and ${when} order by ${order} limit ${PEERS_AMONG}
    ) a
    where a.tool = ${tool} and a.operation is not distinct from ${operation} and ${isNormal()}
      and a.key <> ${keysOf(caller.workspace).id(actionId)}
    order by ${order} limit ${PEERS})`;
  const time = new Date(at);
  const rows = await db<SubjectRow[]>`
    select ${subjectColumns()}
    from (${side(db`a.at <= ${time}`, db`a.at desc`)} union all ${side(db`a.at > ${time}`, db`a.at`)}) a
    order by abs(date_part('epoch', a.at - ${time})) limit ${PEERS}`;
  return rows.map(toSubject);
}
