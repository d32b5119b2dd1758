import type { PendingQuery } from "postgres";
import type { Sql } from "@/db/client";
import type { Action } from "@/lib/domain/action";
import type { Key } from "@/lib/domain/envelope";
import { isLive } from "@/lib/domain/twins";
import type { Workspace } from "@/lib/server/platform/caller";

/** How many twins are read on each side in time. One live twin is enough to stop an action or raise a finding. */
const NEAREST_TWINS = 20;
/** How many of a conversation's denials, or of its like calls, are read: the newest. */
const NEWEST_ALIKE = 50;

/** Twins that came to nothing are indexed apart, so that no number of them can hide a live one. */
const SPENT = "-";

/** What `actions.twin_key` holds. An action that was never tried matters to no twin. */
export function storedTwinKey(action: Action): Key | null {
  if (action.twinKey === undefined) return null;
  if (isLive(action)) return action.twinKey;
  return action.attempts.length > 0 ? ((action.twinKey + SPENT) as Key) : null;
}

export const twinKeyIn = (stored: string | null | undefined): Key | undefined => stored?.slice(0, 16) as Key;

/** What to look for near an action. */
export interface Probe extends Pick<Action, "at" | "timed" | "twinKey" | "conversationKey" | "traceKey"> {
  /** All that followed it too, since a denial bears on every later action of its conversation. */
  denied: boolean;
  /** Earlier proposals of the same call, in the conversation or in this trace. */
  callKey?: Key;
}

export const probeOf = ({ at, timed, twinKey, conversationKey, traceKey, denial }: Action): Probe => ({
  at,
  timed,
  twinKey,
  conversationKey,
  traceKey,
  denied: denial !== undefined,
});

/** A query for the stored actions that may bear on the probed ones. `asked` remembers what this transaction has looked for. */
export function neighboursOf(
  tx: Sql,
  workspace: Workspace,
  all: readonly Probe[],
  asked = new Set<string>(),
): PendingQuery<{ key: Key }[]> | undefined {
  const probes = all.filter(({ at, twinKey, conversationKey, traceKey, denied, callKey }) => {
    if (!twinKey && !conversationKey && !traceKey) return false;
    const name = `${twinKey} ${(twinKey || denied) && at.slice(0, 19)} ${conversationKey ?? traceKey} ${denied}`;
    const fresh = callKey !== undefined || !asked.has(name);
    asked.add(name);
    return fresh;
  });
  if (probes.length === 0) return undefined;

  function keysOf(pick: (probe: Probe) => Key | false | undefined): Key[] {
    const keys = new Set<string>();
    for (const probe of probes) keys.add(pick(probe) || "");
    keys.delete("");
    return [...keys] as Key[];
  }
  const twins = probes.filter(({ twinKey }) => twinKey);
  const twinKeys = twins.map(({ twinKey }) => twinKey ?? "");
  const [firstDenial = "infinity"] = probes
    .flatMap(({ denied, timed, at }) => (denied ? (timed ? at : "-infinity") : []))
    .sort();
  return tx<{ key: Key }[]>`
    with probe as materialized (
      select * from unnest(${twinKeys}::text[], ${twins.map(({ at }) => at)}::timestamptz[]) as probe (twin_key, at)
      where exists (select from actions where twin_key between probe.twin_key and probe.twin_key || ${SPENT} offset 0)
    ), alongside as (
      select key, workspace_id, first_seq, at, timed, denied, twin_key, call_key, kind, conversation_key as thread from actions
      where conversation_key = any(${keysOf(({ conversationKey }) => conversationKey)})
      union all
      select key, workspace_id, first_seq, at, timed, denied, twin_key, call_key, kind, trace_key from actions
      where trace_key = any(${keysOf(({ conversationKey, callKey, traceKey }) => (!conversationKey || callKey) && traceKey)})
      offset 0
    ), wanted as (
      select key, workspace_id, first_seq, thread, case
        when thread = any(${keysOf(({ denied, conversationKey, traceKey }) => denied && (conversationKey ?? traceKey))})
          and (not timed or at >= ${firstDenial}::text::timestamptz) then key
        when call_key = any(${keysOf(({ callKey }) => callKey)}) then call_key || denied
        when denied then 'denied'
        when left(twin_key, 16) in (select twin_key from probe)
          and (not timed or thread = any(${keysOf(({ timed, conversationKey }) => !timed && conversationKey)})) then twin_key
        end as likeness
      from alongside where kind is distinct from 'read'
    )
    select key from (
      select near.* from probe, unnest(array[probe.twin_key, probe.twin_key || ${SPENT}]) as stored, lateral (
        (select key, workspace_id from actions where twin_key = stored and at <= probe.at order by at desc limit ${NEAREST_TWINS})
        union all
        (select key, workspace_id from actions where twin_key = stored and at > probe.at order by at limit ${NEAREST_TWINS})
      ) near
      union all
      select key, workspace_id from (
        select *, row_number() over (partition by thread, likeness order by first_seq desc) as age
        from wanted where likeness is not null
      ) aged where age <= ${NEWEST_ALIKE}
    ) found where workspace_id + 0 = ${workspace.id}`;
}
