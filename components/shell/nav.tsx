"use client";

import {
  Bot,
  ClipboardCheck,
  Flag,
  Hand,
  House,
  List,
  type LucideIcon,
  Menu,
  MessagesSquare,
  Scale,
  Settings,
  ShieldCheck,
  Siren,
  Wrench,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { Sheet } from "@/components/ui/dialog";
import { Link } from "@/components/ui/link";
import { usePathname } from "@/components/ui/navigation";
import { useLive } from "@/components/ui/use-live";
import type { Authority } from "@/lib/domain/permissions";
import { PLACES, type Place, placeAt, placesFor } from "@/lib/domain/places";
import { capitalize } from "@/lib/domain/words";

const ICONS: Record<Place, LucideIcon> = {
  home: House,
  approvals: Hand,
  findings: Flag,
  incidents: Siren,
  review: ClipboardCheck,
  agents: Bot,
  conversations: MessagesSquare,
  actions: List,
  finance: Scale,
  audit: ShieldCheck,
  tools: Wrench,
  settings: Settings,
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
  const current = placeAt(usePathname());
  return (
    <nav aria-label="Main" className="flex flex-col gap-4">
      {placesFor(holds).map(({ name, places }, order) => (
        <div key={name}>
          {order > 0 && (
            <p aria-hidden className="mb-1 px-2.5 text-xs text-muted">
              {name}
            </p>
          )}
          <ul aria-label={name} className="flex flex-col gap-px">
            {places.map((place) => {
              const Icon = ICONS[place];
              return (
                <li key={place}>
                  <Link
                    href={PLACES[place].href}
                    prefetch={false}
                    onClick={onNavigate}
                    aria-current={place === current ? "page" : undefined}
                    className="flex h-10 items-center gap-2.5 rounded-md px-2.5 text-ink/80 hover:bg-sunken/60 hover:text-ink aria-[current]:bg-sunken aria-[current]:font-semibold aria-[current]:text-ink lg:h-8 lg:text-sm"
                  >
                    <Icon aria-hidden strokeWidth={1.75} className="size-4" />
                    {capitalize(place)}
                    {place === "approvals" && <WaitingCount initially={waiting} />}
                  </Link>
                </li>
              );
            })}
          </ul>
        </div>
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
