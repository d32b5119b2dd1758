import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { ConversationTable } from "@/components/lists/conversation-table";
import { ListPage } from "@/components/lists/list-page";
import { CONVERSATION_SORTS } from "@/lib/server/features/reads/container-list";
import { listConversationRows } from "@/lib/server/features/reads/conversation-rows";
import { conversationFacets } from "@/lib/server/features/reads/facets";
import { containerFilterSchema } from "@/lib/server/features/reads/filters";
import { type Params, readList } from "@/lib/server/platform/filters";

export const metadata: Metadata = { title: "Conversations" };

export default async function ConversationsPage({
  searchParams,
}: {
  searchParams: Promise<Params>;
}): Promise<ReactNode> {
  const caller = await currentCaller("log:read");
  const view = readList(containerFilterSchema, await searchParams, CONVERSATION_SORTS);
  const [page, facets] = await Promise.all([
    listConversationRows(caller, view.filter, view),
    conversationFacets(caller, view.filter),
  ]);
  return (
    <ListPage
      list="conversations"
      caller={caller}
      view={view}
      page={page}
      facets={facets}
      table={(caption) => <ConversationTable rows={page.items} caption={caption} />}
    />
  );
}
