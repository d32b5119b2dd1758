import type { Metadata } from "next";
import type { ReactNode } from "react";
import { z } from "zod";
import { currentCaller } from "@/app/session";
import { ActivityLine } from "@/components/tools/activity-line";
import { EditorNotices } from "@/components/tools/editor-notices";
import { LimitEditor } from "@/components/tools/limit-editor";
import { RemoveDialog } from "@/components/tools/remove-dialog";
import { Shortfalls } from "@/components/tools/shortfalls";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import type { Catalogue } from "@/lib/domain/catalogue";
import type { Limit } from "@/lib/domain/limits/schema";
import { DEFAULT_LIMIT } from "@/lib/domain/limits/terms";
import { recentActivity } from "@/lib/server/features/catalogue/activity";
import { catalogueInForce } from "@/lib/server/features/catalogue/catalogue";
import { approverGroups, currenciesSeen } from "@/lib/server/features/catalogue/seen";
import { can } from "@/lib/server/platform/caller";
import { filterText, type Params, readList } from "@/lib/server/platform/filters";

export const metadata: Metadata = { title: "Limit" };

const querySchema = z.object({ id: filterText.optional(), saved: z.coerce.number().optional() });

const MOST_KINDS = 200;

/** The commonest wish: so much money a customer in a month, over whatever moves money. The editor names it. */
function firstDraft({ entries }: Catalogue): Limit {
  const kinds = [...new Set(entries.flatMap(({ kind, amount }) => (amount && kind !== "read" ? kind : [])))];
  return {
    id: "",
    kinds: kinds.length > 0 && kinds.length <= 5 ? kinds : undefined,
    per: ["customer"],
    within_s: 30 * 86_400,
  };
}

export default async function LimitPage({ searchParams }: { searchParams: Promise<Params> }): Promise<ReactNode> {
  const caller = await currentCaller("log:read");
  const { id, saved } = readList(querySchema, await searchParams).filter;
  const catalogue = await catalogueInForce(caller);
  const { entries, limits, version } = catalogue;
  const stored = limits.find((limit) => limit.id === id);
  const mayEdit = can(caller, "tools:manage");
  const kinds = [...new Set(entries.map(({ kind }) => kind))].filter((kind) => kind !== "read");
  const description =
    id === DEFAULT_LIMIT.id
      ? "An agent could then split one payment into any number of small refunds. Beside other limits it stays listed, with no maximum."
      : "Actions will no longer be held for passing it.";

  return (
    <>
      <PageHeader title={stored ? stored.id : "Add a limit"} back={{ href: "/tools/limits", label: "Limits" }}>
        {stored && mayEdit && (
          <RemoveDialog name={stored.id} description={description} edit={{ limit: stored.id }} catalogue={catalogue} />
        )}
      </PageHeader>
      <EditorNotices saved={saved} version={version} mayEdit={mayEdit}>
        {stored && <Shortfalls caller={caller} limits={[stored]} />}
        {id !== undefined && !stored && (
          <Notice>The limit "{id}" is not in force. It may have been removed, and Versions can restore it.</Notice>
        )}
      </EditorNotices>
      <LimitEditor
        key={`${id} ${saved}`}
        limit={stored ?? firstDraft(catalogue)}
        isNew={!stored}
        version={version}
        taken={limits.map((limit) => limit.id)}
        mayEdit={mayEdit}
        kinds={kinds.slice(0, MOST_KINDS)}
        groups={await approverGroups(caller)}
        currencies={(await currenciesSeen(caller)).slice(0, 3)}
      >
        {stored && <ActivityLine activity={recentActivity(caller)} id={stored.id} />}
      </LimitEditor>
    </>
  );
}
