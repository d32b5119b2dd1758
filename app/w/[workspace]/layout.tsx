import { Pause } from "lucide-react";
import type { ReactNode } from "react";
import { currentCaller, signedIn } from "@/app/session";
import { TicketPattern } from "@/components/helpdesk/ticket-link";
import { PauseBanner } from "@/components/pauses/pause-banner";
import { PauseDialog } from "@/components/pauses/pause-dialog";
import { LiveSeal, SealFailure, SealMark } from "@/components/proof/seal";
import { AccountMenu } from "@/components/shell/account-menu";
import { LoadingBar } from "@/components/shell/loading-bar";
import { Nav, PhoneNav } from "@/components/shell/nav";
import { SearchBox } from "@/components/shell/search-box";
import { Button } from "@/components/ui/button";
import { Anchor, Link } from "@/components/ui/link";
import { Logo } from "@/components/ui/logo";
import { Notice } from "@/components/ui/notice";
import { settingsOf } from "@/lib/server/core/log/settings";
import { patternIn } from "@/lib/server/features/helpdesk/ticket-pattern";
import { readPulse } from "@/lib/server/features/home/pulse";
import { listPauses } from "@/lib/server/features/pauses/pauses";
import { sealOf } from "@/lib/server/features/proof/seal";
import { can } from "@/lib/server/platform/caller";

export default async function AppLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const caller = await currentCaller();
  const { workspace, holds, email } = caller;
  const [session, { waiting }, settings, seal, pauses] = await Promise.all([
    signedIn(),
    readPulse(caller),
    settingsOf(workspace),
    sealOf(caller),
    listPauses(caller),
  ]);
  const mayPause = can(caller, "tools:pause");
  const workspaces = [...(session?.callers ?? []), ...(session?.awaitingFactor ?? [])].map(
    ({ workspace: { name, sample } }) => ({ name, sample }),
  );

  return (
    <div className="flex min-h-dvh print:block">
      <Anchor
        href="#main"
        className="fixed top-2 left-2 z-50 -translate-y-16 rounded-md bg-accent px-3 py-1.5 text-on-accent focus:translate-y-0 print:hidden"
      >
        Skip to the page
      </Anchor>
      <aside aria-label="Sidebar" className="w-48 shrink-0 border-r max-lg:hidden print:hidden">
        <div className="sticky top-0 max-h-dvh overflow-y-auto px-2.5 pb-4">
          <Link href="/" prefetch={false} className="mb-3 flex h-13 items-center px-2 -outline-offset-4">
            <Logo />
          </Link>
          <Nav holds={holds} waiting={waiting} />
        </div>
      </aside>
      <div className="min-w-0 flex-1">
        <LiveSeal workspace={workspace.name} rendered={seal} audits={can(caller, "audit:read")}>
          <header className="sticky top-0 z-30 flex h-13 items-center gap-1 border-b bg-page px-4 sm:gap-3 lg:px-8 print:hidden">
            <PhoneNav holds={holds} waiting={waiting} />
            <SearchBox />
            <div className="ml-auto flex shrink-0 items-center sm:gap-2">
              {mayPause && (
                <PauseDialog
                  trigger={
                    <Button variant="ghost" aria-label="Pause changes" className="px-2">
                      <Pause aria-hidden /> <span className="text-xs max-md:sr-only">Pause</span>
                    </Button>
                  }
                />
              )}
              <SealMark />
              <AccountMenu email={email} holds={holds} current={workspace.name} workspaces={workspaces} />
            </div>
            <LoadingBar />
          </header>
          <SealFailure />
          <PauseBanner pauses={pauses} mayResume={mayPause} />
        </LiveSeal>
        <main id="main" className="max-w-400 px-4 pt-6 pb-16 lg:px-8 print:p-0">
          {settings.values.gate_closed === true && (
            <Notice tone="danger" title="The gate is closed" className="mb-6 print:hidden">
              This workspace was restored from a backup, so actions may have run that it does not know of. No action can
              begin until an admin has checked, and opened the gate under{" "}
              <Link href="/settings/gate" className="link">
                Settings, Gate
              </Link>
              .
            </Notice>
          )}
          <TicketPattern pattern={patternIn(settings)}>{children}</TicketPattern>
        </main>
      </div>
    </div>
  );
}
