import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { ConversationTable } from "@/components/lists/conversation-table";
import { ListPage } from "@/components/lists/list-page";
import { listConversations, openingLines } from "@/lib/server/features/reads/container-list";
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
  const view = readList(containerFilterSchema, await searchParams);
  const [page, facets] = await Promise.all([
    listConversations(caller, view.filter, view),
    conversationFacets(caller, view.filter),
  ]);
  const openings = await openingLines(
    caller,
    page.items.map((item) => item.conversation_id),
  );
  return (
    <ListPage
      path="/conversations"
      noun="conversation"
      workspace={caller.workspace.name}
      view={view}
      page={page}
      facets={facets}
    >
      <ConversationTable rows={page.items.map((item) => ({ ...item, opening: openings.get(item.conversation_id) }))} />
    </ListPage>
  );
}
