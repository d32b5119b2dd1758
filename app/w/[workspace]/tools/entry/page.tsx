import type { Metadata } from "next";
import type { ReactNode } from "react";
import { z } from "zod";
import { currentCaller } from "@/app/session";
import { EditorNotices } from "@/components/tools/editor-notices";
import { EntryEditor } from "@/components/tools/entry-editor";
import { PauseButton } from "@/components/tools/pause-button";
import { RemoveDialog } from "@/components/tools/remove-dialog";
import { Shortfalls } from "@/components/tools/shortfalls";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import { mayCover, type ToolEntry } from "@/lib/domain/catalogue";
import { type EntryName, isEntry } from "@/lib/domain/catalogue-edits";
import { toolName } from "@/lib/domain/words";
import { settingsOf } from "@/lib/server/core/log/settings";
import { recentActivity } from "@/lib/server/features/catalogue/activity";
import { pausedAs } from "@/lib/server/features/catalogue/entries";
import { approverGroups, currenciesSeen, fieldsSeen } from "@/lib/server/features/catalogue/seen";
import { draftEntries } from "@/lib/server/features/catalogue/suggest";
import { type Caller, can } from "@/lib/server/platform/caller";
import { filterText, type Params, readList } from "@/lib/server/platform/filters";

export const metadata: Metadata = { title: "Tool" };

const querySchema = z.object({
  tool: filterText.default(""),
  operation: filterText.optional(),
  saved: z.coerce.number().optional(),
});

/** A tool that has been called starts from the draft of its calls. */
async function newEntry(caller: Caller, name: EntryName): Promise<ToolEntry> {
  const drafts = name.tool ? (await draftEntries(caller)).drafts : [];
  return drafts.find((draft) => isEntry(name, draft)) ?? { ...name, kind: "", review_mode: "pre_approval" };
}

const ON_REMOVAL =
  "Its rules and field masks stop applying. Unless another entry covers it, the gate will ask a person about every call.";

export default async function EntryPage({ searchParams }: { searchParams: Promise<Params> }): Promise<ReactNode> {
  const caller = await currentCaller("log:read");
  const { saved, ...name } = readList(querySchema, await searchParams).filter;
  const settings = await settingsOf(caller.workspace);
  const { catalogue } = settings;
  const { entries, version, limits, problems } = catalogue;
  const place = entries.findIndex((entry) => isEntry(name, entry));
  const stored = entries[place];
  const paused = stored && pausedAs(settings, stored);
  const mayEdit = can(caller, "tools:manage");
  const [entry, seen, groups, currencies] = await Promise.all([
    stored ?? newEntry(caller, name),
    mayEdit ? fieldsSeen(caller, name) : { input: [], sources: [] },
    approverGroups(caller),
    currenciesSeen(caller),
  ]);

  return (
    <>
      <PageHeader title={stored ? toolName(stored) : "Add a tool"} back={{ href: "/tools", label: "Tools" }}>
        {stored && can(caller, "tools:pause") && <PauseButton name={paused ?? name} paused={paused !== undefined} />}
        {stored && mayEdit && (
          <RemoveDialog name={toolName(name)} description={ON_REMOVAL} edit={{ tool: name }} catalogue={catalogue} />
        )}
      </PageHeader>
      <EditorNotices saved={saved} version={version} mayEdit={mayEdit}>
        {paused && <Notice tone="danger">It is paused, so the gate holds every call of it.</Notice>}
        {stored && <Shortfalls caller={caller} entries={[stored]} />}
      </EditorNotices>
      <EntryEditor
        key={`${toolName(name)} ${saved}`}
        entry={entry}
        isNew={!stored}
        isFaulty={problems.some(({ path }) => path[1] === place)}
        version={version}
        mayEdit={mayEdit}
        seen={seen}
        groups={groups}
        currencies={currencies}
        limits={limits.flatMap((limit) => (mayCover(limit, entry) ? limit.id : []))}
        activity={recentActivity(caller)}
      />
    </>
  );
}
