import { aliasOf, type Key, type Time } from "../envelope";
import type { Pause } from "../pauses";

/**
 * Which changes an incident holds, in the names of the actions list's filter. It has only what never changes about an
 * action, so that correcting one does not take it out. It is sealed in the log, so a tenant is there as an alias.
 */
export type IncidentFilter = {
  agent?: string[];
  agent_version?: string[];
  /** Named as on the Tools page: `payments`, or `payments.create_refund`. */
  tool?: string[];
  operation?: string[];
  kind?: string[];
  tenant_id?: string[];
  gated?: boolean;
  from?: Time;
  /** Not included. */
  to?: Time;
};

export const INCIDENT_STATUSES = ["open", "closed"] as const;
export type IncidentStatus = (typeof INCIDENT_STATUSES)[number];

/** What a person can say of an incident's actions, and of its customers. */
export const MARKS = ["corrected", "no_harm", "told"] as const;
export type Mark = (typeof MARKS)[number];

export type Marked = "action" | "customer";

export const ACTION_STANDINGS = ["open", "corrected", "no_harm"] as const;
export type ActionStanding = (typeof ACTION_STANDINGS)[number];

/** A customer has `no_harm` if all of their actions have, and then there is nothing to tell. */
export const CUSTOMER_STANDINGS = ["open", "told", "no_harm"] as const;
export type CustomerStanding = (typeof CUSTOMER_STANDINGS)[number];

/** `filter` takes an earlier choice back, and leaves the trace to the filter. */
export const TRACE_CHOICES = ["added", "removed", "filter"] as const;
export type TraceChoice = (typeof TRACE_CHOICES)[number];

/** How many traces an incident can add, and how many it can leave out. Each of its queries carries them. */
export const MOST_CHOSEN = 1000;

type Step<Data = unknown> = { data: { incident_id: string } & Data };

/** A step about one action or one customer names it, so that erasing them takes its note too. */
export interface IncidentFields {
  /** With no filter, it holds only its traces. */
  "incident.opened": Step<{ filter?: IncidentFilter; traces: Key[]; pause_id?: string; limit_id?: string }>;
  "incident.renamed": Step;
  "incident.scoped": Step<{ filter?: IncidentFilter }>;
  "incident.trace_chosen": Step<{ trace: Key; choice: TraceChoice }>;
  "incident.noted": Step;
  /** With no `mark`, it takes marks back. Many keys take several events, and the later ones name the first as `part_of`. */
  "incident.marked": Step<{ of: Marked; mark?: Mark; keys: Key[]; part_of?: number }> & { customer_key?: Key };
  "incident.exported": Step<{ customers: number }>;
  "incident.closed": Step;
  "incident.reopened": Step;
}

export type IncidentEventType = keyof IncidentFields;

export const INCIDENT_EVENTS = [
  "incident.opened",
  "incident.renamed",
  "incident.scoped",
  "incident.trace_chosen",
  "incident.noted",
  "incident.marked",
  "incident.exported",
  "incident.closed",
  "incident.reopened",
] as const satisfies IncidentEventType[];

const listOf = (name: string | null | undefined): string[] | undefined => (name ? [name] : undefined);

/** What a limit's pause holds, from the start of the window in which the limit was passed. */
export function filterOfPause({ match, limit }: Pause, from: Time): IncidentFilter {
  return {
    agent: listOf(match.agentId),
    agent_version: listOf(match.agentVersion),
    tool: listOf(match.tool) ?? limit?.tools,
    operation: listOf(match.operation),
    kind: listOf(match.kind) ?? limit?.kinds,
    tenant_id: listOf(match.tenantKey && aliasOf(match.tenantKey)),
    from,
  };
}

export const PAUSABLE = ["agent", "agent_version", "tool", "operation", "kind", "tenant_id"] as const;

export type PauseTarget = Partial<Record<(typeof PAUSABLE)[number], string>>;

const MOST_PAUSES = 12;

/**
 * The pauses that together hold just what a filter names. A pause takes one value of each field, so lists multiply.
 * There are none if the filter names nothing to pause, or too much.
 */
export function pausesFor(filter: IncidentFilter | null): PauseTarget[] {
  const named = PAUSABLE.flatMap((field) => (filter?.[field] ? [{ field, values: filter[field] }] : []));
  if (named.length === 0 || named.reduce((count, { values }) => count * values.length, 1) > MOST_PAUSES) return [];
  return named.reduce<PauseTarget[]>(
    (targets, { field, values }) => targets.flatMap((target) => values.map((value) => ({ ...target, [field]: value }))),
    [{}],
  );
}

type Named = { [Field in keyof PauseTarget]?: string | null };

const isToolOf = (wide: string, narrow: string): boolean => narrow.startsWith(`${wide}.`);

/** Whether everything that `narrow` names is also named by `wide`. */
export const takesIn = (wide: Named, narrow: Named): boolean =>
  PAUSABLE.every((field) => {
    const [theirs, ours] = [wide[field], narrow[field]];
    return !theirs || theirs === ours || (field === "tool" && isToolOf(theirs, ours ?? ""));
  });

/** Whether some call could be held by the pause and be named by the filter too. */
export const overlaps = (pause: Named, filter: IncidentFilter): boolean =>
  PAUSABLE.every((field) => {
    const paused = pause[field];
    const meets = (name: string, other: string): boolean =>
      name === other || (field === "tool" && (isToolOf(name, other) || isToolOf(other, name)));
    return !paused || (filter[field]?.some((name) => meets(name, paused)) ?? true);
  });

export const namedBy = ({ match }: Pause): Named => ({
  agent: match.agentId,
  agent_version: match.agentVersion,
  tool: match.tool,
  operation: match.operation,
  kind: match.kind,
  tenant_id: match.tenantKey && aliasOf(match.tenantKey),
});

/** Whether `other` names all that `filter` does, over some of the same time. */
export function isLike(filter: IncidentFilter, other: IncidentFilter): boolean {
  const endsBefore = (one: IncidentFilter, next: IncidentFilter) => one.to && next.from && one.to <= next.from;
  if (endsBefore(filter, other) || endsBefore(other, filter)) return false;
  return PAUSABLE.every((field) => {
    const names = other[field];
    return !names || filter[field]?.every((name) => names.includes(name));
  });
}
