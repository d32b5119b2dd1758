import { and, eq, exists, lt, sql } from "drizzle-orm";
import { anyOf, compiled, type Given, query } from "@/db/queries";
import { details, erasedKeys, events } from "@/db/schema/log";
import { actions, traces } from "@/db/schema/read";
import { byKey, everyWorkspace, sifting } from "@/db/store";
import type { Key } from "@/lib/domain/envelope";
import { envelopeField } from "../log/fields";

// What a commit reads. Each statement is planned once and kept, whatever the tables grow to, hence `byKey`.

type Keys = Given<{ keys: Key[] }>;

export const findActions = compiled((given: Keys) =>
  query.select().from(byKey(actions)).where(anyOf(actions.key, given.keys)),
);

export const findTraces = compiled((given: Given<{ keys: Key[]; ofActions: Key[] }>) => {
  const theirs = query
    .select({ key: actions.traceKey })
    .from(byKey(actions))
    .where(anyOf(actions.key, given.ofActions));
  return query.select().from(byKey(traces)).where(sql`${traces.key} = any(${given.keys}::text[] || array${theirs})`);
});

export const findEnvelopes = compiled((given: Given<{ keys: Key[]; before: number; most: number }>) =>
  query
    .select({ key: events.actionKey, envelope: events.envelope })
    .from(byKey(events))
    .where(and(anyOf(events.actionKey, given.keys), lt(sifting(events.seq), sql`${given.before}::bigint`)))
    .limit(given.most),
);

/** Enough for nearly every action. The reply about a larger one is made after the commit. */
const DETAIL_BYTES_AN_ACTION = 64 * 1024;

export const findEventsWithDetails = compiled((given: Given<{ keys: Key[]; most: number }>) => {
  const detail = query
    .select({ body: details.body })
    .from(details)
    .where(eq(details.seq, events.seq))
    .limit(1)
    .as("detail");
  const bytes = sql`sum(octet_length(${detail.body})) over (partition by ${events.actionKey})`;
  const fits = sql<boolean>`coalesce(${bytes}, 0) <= ${sql.raw(String(DETAIL_BYTES_AN_ACTION))}`;
  return query
    .select({
      key: events.actionKey,
      envelope: events.envelope,
      body: sql<string | null>`case when ${fits} then ${detail.body} end`,
      fits,
    })
    .from(byKey(events))
    .leftJoinLateral(detail, sql`true`)
    .where(anyOf(events.actionKey, given.keys))
    .limit(given.most);
});

export const findDetail = compiled((given: Given<{ seq: number }>) =>
  query.select({ body: details.body }).from(details).where(eq(details.seq, given.seq)),
);

export const findResent = compiled((given: Keys) =>
  query
    .select({ dedupeKey: events.dedupeKey, contentKey: envelopeField("content_key") })
    .from(byKey(events))
    .where(anyOf(events.dedupeKey, given.keys)),
);

/** The first condition is worked out once, and spares an install that never erased anything all the look-ups. */
export const findErased = compiled((given: Keys) =>
  query
    .select()
    .from(erasedKeys)
    .where(
      and(
        exists(query.select({ key: erasedKeys.key }).from(everyWorkspace(erasedKeys))),
        anyOf(erasedKeys.key, given.keys),
      ),
    ),
);
