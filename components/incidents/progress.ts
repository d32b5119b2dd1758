import type { Colour } from "@/components/charts/model";
import type { Part } from "@/components/ui/proportions";
import type { Reach } from "@/lib/domain/incidents/reach";
import { ACTION_STANDING_LABELS, CUSTOMER_STANDING_LABELS } from "@/lib/domain/incidents/words";
import { links } from "@/lib/links";
import type { Standing } from "./labels";

export const STANDING_COLOURS: Record<Standing, Colour> = {
  corrected: "accent",
  told: "accent",
  no_harm: "quiet",
  open: "waiting",
};

/** What is done comes first, and what is left comes last. */
export const ACTION_PROGRESS = ["corrected", "no_harm", "open"] as const;

export const actionParts = (id: string, { byStanding }: Reach): Part[] =>
  ACTION_PROGRESS.map((standing) => ({
    label: ACTION_STANDING_LABELS[standing],
    value: byStanding[standing].actions,
    colour: STANDING_COLOURS[standing],
    href: `${links.incident(id, { standing })}#work`,
  }));

export const customerParts = (id: string, { customersByStanding }: Reach): Part[] =>
  (["told", "no_harm", "open"] as const).map((standing) => ({
    label: CUSTOMER_STANDING_LABELS[standing],
    value: customersByStanding[standing],
    colour: STANDING_COLOURS[standing],
    href: `${links.incident(id, { tab: "customers", standing })}#work`,
  }));
