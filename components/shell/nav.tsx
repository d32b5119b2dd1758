"use client";

import {
  ChartNoAxesColumn,
  ClipboardCheck,
  Flag,
  Hand,
  House,
  List,
  type LucideIcon,
  Menu,
  MessagesSquare,
  Plug,
  Scale,
  Settings,
  ShieldCheck,
  Wrench,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { Sheet } from "@/components/ui/dialog";
import { Link } from "@/components/ui/link";
import { usePathname } from "@/components/ui/navigation";
import { useLive } from "@/components/ui/use-live";
import { type Authority, allows, type Permission } from "@/lib/domain/permissions";

interface Place {
  href: string;
  label: string;
  icon: LucideIcon;
  needs?: Permission;
  /** Another path that belongs under it. */
  also?: string;
}

const GROUPS: Record<string, Place[]> = {
  Now: [
    { href: "/", label: "Home", icon: House },
    { href: "/approvals", label: "Approvals", icon: Hand },
    { href: "/findings", label: "Findings", icon: Flag },
    { href: "/review", label: "Review", icon: ClipboardCheck, needs: "traces:review" },
  ],
  Record: [
    { href: "/conversations", label: "Conversations", icon: MessagesSquare },
    { href: "/actions", label: "Actions", icon: List, also: "/traces" },
    { href: "/questions", label: "Questions", icon: ChartNoAxesColumn },
    { href: "/finance", label: "Finance", icon: Scale, needs: "finance:read" },
    { href: "/audit", label: "Audit", icon: ShieldCheck, needs: "audit:read" },
  ],
  "Set-up": [
    { href: "/tools", label: "Tools", icon: Wrench },
    { href: "/connect", label: "Connect", icon: Plug },
    { href: "/settings", label: "Settings", icon: Settings },
  ],
};

interface NavProps {
  holds: readonly Authority[];
  /** How many approvals waited when the page was made. */
  waiting: number;
}

function WaitingCount({ initially }: { initially: number }): ReactNode {
  const waiting = useLive().waiting ?? initially;
  if (waiting === 0) return null;
  return (
    <span className="ml-auto rounded-sm bg-waiting-soft px-1.5 text-xs/5 font-semibold text-waiting">
      {waiting > 999 ? "999+" : waiting}
      <span className="sr-only"> waiting</span>
    </span>
  );
}

export function Nav({ holds, waiting, onNavigate }: NavProps & { onNavigate?: () => void }): ReactNode {
  const section = `/${usePathname().split("/")[1]}`;
  return (
    <nav aria-label="Main" className="flex flex-col gap-4">
      {Object.entries(GROUPS).map(([name, places]) => (
        <ul key={name} aria-label={name} className="flex flex-col gap-px">
          {places
            .filter(({ needs }) => !needs || allows(holds, needs))
            .map(({ href, label, icon: Icon, also }) => (
              <li key={href}>
                <Link
                  href={href}
                  prefetch={false}
                  onClick={onNavigate}
                  aria-current={section === href || section === also ? "page" : undefined}
                  className="flex h-10 items-center gap-2.5 rounded-md px-2.5 text-muted hover:text-ink aria-[current]:bg-sunken aria-[current]:font-semibold aria-[current]:text-ink lg:h-8 lg:text-sm"
                >
                  <Icon aria-hidden strokeWidth={1.75} className="size-4" />
                  {label}
                  {href === "/approvals" && <WaitingCount initially={waiting} />}
                </Link>
              </li>
            ))}
        </ul>
      ))}
    </nav>
  );
}

/** The sidebar's places behind a button, for narrow screens. */
export function PhoneNav(props: NavProps): ReactNode {
  const [open, setOpen] = useState(false);
  const waiting = useLive().waiting ?? props.waiting;
  const trigger = (
    <Button
      variant="ghost"
      aria-label={waiting > 0 ? "Menu, with approvals waiting" : "Menu"}
      className="relative -ml-2 min-h-10 lg:hidden [&_svg]:size-5!"
    >
      <Menu aria-hidden />
      {waiting > 0 && <span className="absolute top-2 right-2 size-2 rounded-full bg-waiting ring-2 ring-page" />}
    </Button>
  );
  return (
    <Sheet title="Deedbook" trigger={trigger} open={open} onOpenChange={setOpen}>
      <Nav {...props} onNavigate={() => setOpen(false)} />
    </Sheet>
  );
}
