import { CircleCheck } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { entryHref, MODES } from "@/components/tools/words";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { CodeBlock } from "@/components/ui/code-block";
import { Disclosure } from "@/components/ui/disclosure";
import { EmptyState } from "@/components/ui/empty-state";
import { Choice } from "@/components/ui/field";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import { spaced, toolName } from "@/lib/domain/words";
import { settingsOf } from "@/lib/server/core/log/settings";
import { draftEntries } from "@/lib/server/features/catalogue/suggest";
import { addDrafts } from "../actions";

export const metadata: Metadata = { title: "Drafts" };

export default async function DraftsPage(): Promise<ReactNode> {
  const caller = await currentCaller("tools:manage");
  const { catalogue } = await settingsOf(caller.workspace);
  const { drafts, notes } = await draftEntries(caller);
  return (
    <div className="max-w-3xl">
      <PageHeader
        title="Drafts from the calls seen"
        description="These are guesses from each tool's name and latest calls. Check the kind above all: a read runs unasked and raises no finding."
        back={{ href: "/tools", label: "Tools" }}
      />
      {drafts.length === 0 ? (
        <EmptyState icon={CircleCheck} title="Every tool in use is in the catalogue" />
      ) : (
        <ActionForm action={addDrafts} basedOn={catalogue.version}>
          <ul className="card divide-y">
            {drafts.map((draft) => (
              <li key={entryHref(draft)} className="px-3 py-2.5">
                <div className="flex items-start justify-between gap-4">
                  <Choice
                    name="drafts[]"
                    value={JSON.stringify(draft)}
                    defaultChecked
                    label={<strong className="wrap-anywhere">{toolName(draft)}</strong>}
                    hint={`Kind: ${spaced(draft.kind)}. ${MODES[draft.review_mode].does}`}
                  />
                  <Link
                    href={entryHref(draft)}
                    prefetch={false}
                    aria-label={`Edit ${toolName(draft)} first`}
                    className="link shrink-0 py-0.5 text-sm"
                  >
                    Edit first
                  </Link>
                </div>
                <Disclosure summary="The entry" className="ml-5">
                  <CodeBlock code={JSON.stringify(draft, null, 2)} />
                </Disclosure>
              </li>
            ))}
          </ul>
          <Notice title="Adding them classifies their earlier actions too">
            <p>If a tool asks for approval, its reported calls that had none will raise findings.</p>
            {notes.map((note) => (
              <p key={note} className="mt-1">
                {note}
              </p>
            ))}
          </Notice>
          <Submit>Add the ticked tools</Submit>
        </ActionForm>
      )}
    </div>
  );
}
