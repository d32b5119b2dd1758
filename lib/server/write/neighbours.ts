import type { Sql } from "@/db/client";
import type { Action } from "@/lib/domain/action";
import type { Key, Time } from "@/lib/domain/envelope";
import type { Workspace } from "../access/caller";

/** How many twins are read on each side in time. One live twin is enough to stop an action or raise a finding. */
const NEAREST_TWINS = 20;

/** What to look for near an action. */
export interface Probe {
  at: Time;
  twinKey?: Key;
  conversationKey?: Key;
  /** The whole conversation, since a denial bears on every later action in it. */
  denied?: boolean;
  /** Earlier proposals of the same call, in the conversation or in this trace. */
  callKey?: Key;
  traceKey?: Key;
}

export const probeOf = ({ at, twinKey, conversationKey, denial }: Action): Probe => ({
  at,
  twinKey,
  conversationKey,
  denied: denial !== undefined,
});

const distinct = (keys: (Key | false | undefined)[]): Key[] => [
  ...new Set(keys.filter((key) => typeof key === "string")),
];

/** The stored actions that may bear on the probed ones. `asked` remembers what this transaction has looked for. */
export async function neighbourKeys(
  tx: Sql,
  workspace: Workspace,
  all: readonly Probe[],
  asked = new Set<string>(),
): Promise<Key[]> {
  const probes = all.filter(({ at, twinKey, conversationKey, denied, callKey }) => {
    if (!twinKey && !conversationKey) return false;
    const name = `${twinKey && twinKey + at.slice(0, 19)} ${conversationKey} ${denied}`;
    const fresh = callKey !== undefined || !asked.has(name);
    asked.add(name);
    return fresh;
  });
  if (probes.length === 0) return [];
  const twins = probes.filter(({ twinKey }) => twinKey);
  const twinKeys = twins.map(({ twinKey }) => twinKey ?? "");
  const callKeys = distinct(probes.map(({ callKey }) => callKey));
  const rows = await tx<{ key: Key }[]>`
    select key from (
      select near.* from unnest(${twinKeys}::text[], ${twins.map(({ at }) => at)}::timestamptz[]) as probe (twin_key, at),
      lateral (
        (select key, workspace_id from actions where twin_key = probe.twin_key and at <= probe.at
          order by at desc limit ${NEAREST_TWINS})
        union all
        (select key, workspace_id from actions where twin_key = probe.twin_key and at > probe.at
          order by at limit ${NEAREST_TWINS})
      ) near
      union all
      select key, workspace_id from actions
      where conversation_key = any(${distinct(probes.map(({ conversationKey }) => conversationKey))})
        and kind is distinct from 'read'
        and (denied or (twin_key || '') = any(${twinKeys}) or call_key = any(${callKeys})
          or (conversation_key || '') = any(${distinct(probes.map((probe) => probe.denied && probe.conversationKey))}))
      union all
      select key, workspace_id from actions
      where trace_key = any(${distinct(probes.map(({ traceKey }) => traceKey))}) and call_key = any(${callKeys})
    ) found where workspace_id + 0 = ${workspace.id}`;
  return rows.map(({ key }) => key);
}
