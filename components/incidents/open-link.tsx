import { Siren } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink, type ButtonLook } from "@/components/ui/button";
import { links, type Query } from "@/lib/links";

/** Leads to the form for a new incident, on the actions list's query or on `{ trace }`. */
export function OpenIncidentLink({ on, ...look }: { on: Query } & ButtonLook): ReactNode {
  return (
    <ButtonLink href={links.newIncident(on)} prefetch={false} {...look}>
      <Siren aria-hidden />
      Open an incident
    </ButtonLink>
  );
}
