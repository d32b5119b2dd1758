import type { Metadata } from "next";
import type { ReactNode } from "react";
import { z } from "zod";
import { currentCaller } from "@/app/session";
import { EntryEditor } from "@/components/tools/entry-editor";
import { PauseButton } from "@/components/tools/pause-button";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import type { ToolEntry } from "@/lib/domain/catalogue";
import { type EntryName, isEntry } from "@/lib/domain/catalogue-changes";
import { toolName } from "@/lib/domain/words";
import { settingsOf } from "@/lib/server/core/log/settings";
import { draftEntries, pausedAs } from "@/lib/server/features/catalogue/entries";
import { type Caller, can } from "@/lib/server/platform/caller";
import { filterText, type Params, readList } from "@/lib/server/platform/filters";
import { remove } from "../actions";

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

function RemoveButton({ name, basedOn }: { name: EntryName; basedOn: number }): ReactNode {
  const title = `Remove ${toolName(name)}`;
  const description =
    "Its rules and field masks stop applying. Unless another entry covers it, the gate will ask a person about every call.";
  return (
    <Dialog title={title} description={description} trigger={<Button>Remove</Button>}>
      <ActionForm action={remove}>
        <input type="hidden" name="tool" value={name.tool} />
        <input type="hidden" name="operation" value={name.operation} />
        <input type="hidden" name="basedOn" value={basedOn} />
        <Submit variant="danger">{title}</Submit>
      </ActionForm>
    </Dialog>
  );
}

export default async function EntryPage({ searchParams }: { searchParams: Promise<Params> }): Promise<ReactNode> {
  const caller = await currentCaller("log:read");
  const { saved, ...name } = readList(querySchema, await searchParams).filter;
  const settings = await settingsOf(caller.workspace);
  const { entries, version } = settings.catalogue;
  const stored = entries.find((entry) => isEntry(name, entry));
  const paused = stored && pausedAs(settings, stored);
  const mayEdit = can(caller, "tools:manage");

  return (
    <>
      <PageHeader title={stored ? toolName(stored) : "Add a tool"} back={{ href: "/tools", label: "Tools" }}>
        {stored && can(caller, "tools:pause") && <PauseButton name={paused ?? name} paused={paused !== undefined} />}
        {stored && mayEdit && <RemoveButton name={name} basedOn={version} />}
      </PageHeader>
      <div className="mb-6 flex flex-col gap-2 empty:hidden">
        {paused && <Notice tone="danger">It is paused, so the gate denies every call of it.</Notice>}
        {saved === version && (
          <Notice tone="verified" role="status">
            Saved. Version {version} of the catalogue is in force.
          </Notice>
        )}
        {!mayEdit && <Notice>Only an admin can change the catalogue.</Notice>}
      </div>
      <EntryEditor
        key={`${toolName(name)} ${saved}`}
        entry={stored ?? (await newEntry(caller, name))}
        isNew={!stored}
        version={version}
        mayEdit={mayEdit}
      />
    </>
  );
}
