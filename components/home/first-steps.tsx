import type { ReactNode } from "react";
import { exploreSample } from "@/app/w/[workspace]/sample/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { ButtonLink } from "@/components/ui/button";
import { Command } from "@/components/ui/command";
import { LiveRefresh } from "@/components/ui/live-refresh";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";

function Step({ title, text, children }: { title: string; text: string; children: ReactNode }): ReactNode {
  return (
    <section className="grid items-center gap-x-8 gap-y-3 p-5 md:grid-cols-[minmax(0,1fr)_19rem]">
      <div>
        <h2 className="text-lg font-semibold">{title}</h2>
        <p className="mt-1 text-muted">{text}</p>
      </div>
      <div>{children}</div>
    </section>
  );
}

/** Home, while nothing has been recorded. */
export function FirstSteps({ isAdmin, workspace }: { isAdmin: boolean; workspace: string }): ReactNode {
  return (
    <div className="max-w-4xl">
      <PageHeader
        title="Nothing is recorded yet"
        description="For each thing that an agent does, Deedbook will show who asked, who allowed it, what was tried and what really changed."
      >
        <LiveRefresh everyMs={2000} />
      </PageHeader>
      {isAdmin ? (
        <div className="card divide-y">
          <Step
            title="Look around first"
            text="Two months of a shop's support agent, with a bad release, a refund that went out twice, and requests that wait for your approval. It is a workspace of its own, and takes a few seconds to make."
          >
            <ActionForm action={exploreSample}>
              <Submit size="lg" className="w-full">
                Open the sample workspace
              </Submit>
            </ActionForm>
          </Step>
          <Step
            title="Connect your agent"
            text="Wrap a tool with the SDK, put the MCP proxy in front of a server, or point an OpenTelemetry exporter here."
          >
            <ButtonLink href="/connect" size="lg" className="w-full">
              Get a key and the lines to paste
            </ButtonLink>
          </Step>
          <Step
            title="Bring what you have"
            text="Chat transcripts, events or exported traces, by this command or by upload on the Connect page."
          >
            <Command run="import chats.jsonl" workspace={workspace} />
          </Step>
        </div>
      ) : (
        <Notice>
          An admin of this workspace can connect an agent or import its transcripts. This page will then show what needs
          you.
        </Notice>
      )}
    </div>
  );
}
