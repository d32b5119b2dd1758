import { Pause, Siren, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { PauseDialog } from "@/components/pauses/pause-dialog";
import { Badge } from "@/components/ui/badge";
import { Button, ButtonLink, type ButtonLook } from "@/components/ui/button";
import { type Release, releaseName } from "@/lib/domain/releases";
import { links } from "@/lib/links";
import { openIncidentsOn } from "@/lib/server/features/incidents/incident";
import { type Caller, can } from "@/lib/server/platform/caller";

export const PausedBadge = (): ReactNode => (
  <Badge tone="waiting" icon={Pause}>
    Paused
  </Badge>
);

export const WorseBadge = ({ children }: { children: ReactNode }): ReactNode => (
  <Badge tone="danger" icon={TriangleAlert}>
    {children}
  </Badge>
);

interface PauseProps extends ButtonLook {
  agent: string;
  /** Without one, the whole agent. */
  version?: string;
  label?: string;
}

/** What is paused is resumed from the banner, which names the pause that holds it. */
export function PauseAgentButton({ agent, version = "", label = "Pause", ...look }: PauseProps): ReactNode {
  const trigger = (
    <Button {...look} aria-label={`Pause ${releaseName({ agent, version })}`}>
      <Pause aria-hidden /> {label}
    </Button>
  );
  return <PauseDialog preset={{ agent, agent_version: version }} trigger={trigger} />;
}

interface IncidentProps extends ButtonLook {
  release: Release;
  caller: Caller;
}

/** Leads to the version's open incident if it has one, so that nobody opens a second. */
export async function IncidentButton({ release, caller, ...look }: IncidentProps): Promise<ReactNode> {
  const { agent, version } = release;
  const [open] = await openIncidentsOn(caller, { agent: [agent], agent_version: [version] });
  if (!open && !can(caller, "findings:work")) return null;
  const [href, words, inShort] = open
    ? [links.incident(open.id), "Go to its incident", "Its incident"]
    : [links.newIncident({ agent, agent_version: version }), "Open an incident", "Incident"];
  return (
    <ButtonLink href={href} prefetch={false} aria-label={`${words}: ${releaseName(release)}`} {...look}>
      <Siren aria-hidden /> {look.size === "sm" ? inShort : words}
    </ButtonLink>
  );
}
