import { and, asc, eq, isNull, sql } from "drizzle-orm";
import { compiled, type Given, query } from "@/db/queries";
import { events } from "@/db/schema/log";
import { byKey, storeOf } from "@/db/store";
import type { Key } from "@/lib/domain/envelope";
import type { Named } from "@/lib/domain/named";
import type { KindSum } from "@/lib/domain/totals";
import { detailOf } from "@/lib/server/core/log/bounded";
import { envelopeField } from "@/lib/server/core/log/fields";
import type { Caller } from "@/lib/server/platform/caller";
import type { SortedPaging } from "@/lib/server/platform/sorting";
import type { Page } from "@/sdk/src/contract";
import { type ConversationItem, conversationPage, MOST_ACTIONS_SUMMED } from "./container-list";
import type { ContainerFilter } from "./filters";
import { totalsByConversation } from "./summaries";

const readOpenings = compiled((given: Given<{ keys: Key[] }>) => {
  const messages = query
    .select({ seq: events.seq, envelope: events.envelope })
    .from(byKey(events))
    .where(
      and(
        eq(events.conversationKey, sql`wanted.key`),
        isNull(events.actionKey),
        sql`${events.eventType} = 'message.recorded'`,
      ),
    )
    .orderBy(asc(events.seq))
    .limit(MOST_ACTIONS_SUMMED)
    .as("messages");
  // In order already, so only the envelopes up to the customer's first are parsed.
  const first = query
    .select({ seq: messages.seq })
    .from(messages)
    .where(eq(envelopeField("role", messages), "customer"))
    .orderBy(asc(messages.seq))
    .limit(1)
    .as("first");
  const detail = detailOf(first.seq);
  return query
    .select({ key: sql<Key>`wanted.key`, text: sql<string | null>`left(${detail.body}::json ->> 'text', 160)` })
    .from(sql`unnest(${given.keys}::text[]) as wanted (key)`)
    .crossJoinLateral(first)
    .crossJoinLateral(detail);
});

export interface ConversationRow extends ConversationItem {
  /** The start of the customer's first message. */
  opening: string | null;
  customer: Named | null;
  tookEffect: KindSum[];
}

/** For the screen. */
export async function listConversationRows(
  caller: Caller,
  filter: ContainerFilter,
  paging: SortedPaging = {},
): Promise<Page<ConversationRow>> {
  const page = await conversationPage(caller, filter, paging);
  const keys = page.items.map(({ key }) => key);
  const [openings, totalsOf] = await Promise.all([
    readOpenings(storeOf(caller.workspace), { keys }),
    totalsByConversation(caller, keys),
  ]);
  const texts = new Map(openings.map(({ key, text }) => [key, text]));
  const items = page.items.map(({ item, key, customer }) => ({
    ...item,
    opening: texts.get(key) || null,
    customer,
    tookEffect: totalsOf(key).tookEffect,
  }));
  return { ...page, items };
}
