import { MessagesSquare, Search } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { redirect } from "@/app/redirect";
import { currentCaller } from "@/app/session";
import { HitLine } from "@/components/search/hit-line";
import { Button } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { Input } from "@/components/ui/field";
import { Link, QueryForm } from "@/components/ui/link";
import { PageHeader } from "@/components/ui/page-header";
import { clipped, plural } from "@/lib/domain/words";
import { links, withQuery } from "@/lib/links";
import type { Params } from "@/lib/server/platform/filters";
import { LIMITS } from "@/sdk/src/contract";
import { findHits } from "./find-hits";

export const metadata: Metadata = { title: "Search" };

const HINT =
  "Give any id, an order number, an e-mail address or whole words from a message. Case, spaces and a leading # do not matter.";

export default async function SearchPage({ searchParams }: { searchParams: Promise<Params> }): Promise<ReactNode> {
  const caller = await currentCaller("log:read");
  const params = await searchParams;
  const q = ([params.q].flat()[0] ?? "").trim().slice(0, 2 * LIMITS.idLength);
  const cursor = [params.cursor].flat().find((text) => /^\d{1,15}$/.test(text ?? ""));
  const { hits, next, landing } = await findHits(caller, q, { cursor });
  if (params.go && landing) redirect(caller, landing);

  return (
    <div className="max-w-4xl">
      <PageHeader title="Search" />
      <QueryForm action="/search" className="mb-6 flex gap-2">
        <Input
          key={q}
          name="q"
          defaultValue={q}
          aria-label="What to find"
          maxLength={2 * LIMITS.idLength}
          className="flex-1"
        />
        <Button type="submit" variant="primary">
          Find
        </Button>
      </QueryForm>
      {hits.length === 0 ? (
        <EmptyState
          icon={Search}
          title={
            q ? `Nothing ${cursor || next ? "on this page " : ""}matches “${clipped(q, 80)}”` : "Find what an agent did"
          }
          description={HINT}
        />
      ) : (
        <>
          <p role="status" className="mb-2 text-sm text-muted">
            {plural(hits.length, "match", "matches")}
            {(next || cursor) && " on this page"}
          </p>
          <ul className="card divide-y">
            {hits.map((hit) => (
              <li key={hit.href} className="flex items-center hover:bg-sunken/60">
                <Link href={hit.href} prefetch={false} className="min-w-0 flex-1 px-3 py-2">
                  <HitLine hit={hit} />
                </Link>
                {hit.conversationId && hit.what !== "conversation" && (
                  <Link
                    href={links.conversation(hit.conversationId)}
                    prefetch={false}
                    className="link mr-3 py-1 text-sm"
                  >
                    <MessagesSquare aria-hidden className="m-1 size-4 sm:hidden" />
                    <span className="max-sm:sr-only">Conversation</span>
                  </Link>
                )}
              </li>
            ))}
          </ul>
        </>
      )}
      {next && (
        <Link
          href={withQuery("/search", { q, cursor: next })}
          prefetch={false}
          className="link mt-3 inline-block py-1 text-sm"
        >
          Older matches
        </Link>
      )}
    </div>
  );
}
