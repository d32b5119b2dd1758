import { type Authority, allows, type Permission, ROLES, type Role } from "./permissions";

const GROUPS = ["Other work", "The record", "Set-up"] as const;

interface Entry {
  href: string;
  /** Where it stands for someone whose own work it is not. */
  group: (typeof GROUPS)[number];
  needs?: Permission;
  /** Other paths that belong under it. */
  also?: string[];
}

const TABLE = {
  home: { href: "/", group: "Other work" },
  approvals: { href: "/approvals", group: "Other work" },
  findings: { href: "/findings", group: "Other work" },
  incidents: { href: "/incidents", group: "Other work" },
  review: { href: "/review", group: "Other work", needs: "traces:review" },
  agents: { href: "/agents", group: "The record", also: ["/questions", "/connect"] },
  conversations: { href: "/conversations", group: "The record", also: ["/customers"] },
  actions: { href: "/actions", group: "The record", also: ["/traces", "/targets"] },
  finance: { href: "/finance", group: "The record", needs: "finance:read" },
  audit: { href: "/audit", group: "The record", needs: "audit:read" },
  tools: { href: "/tools", group: "Set-up" },
  settings: { href: "/settings", group: "Set-up" },
} satisfies Record<string, Entry>;

export type Place = keyof typeof TABLE;

export const PLACES: Record<Place, Entry> = TABLE;

const EVERY_PLACE = Object.keys(PLACES) as Place[];

const OWN_WORK: Record<Role, Place[]> = {
  support: ["conversations", "findings", "incidents", "review"],
  approver: ["approvals", "findings", "incidents"],
  finance: ["finance", "findings"],
  auditor: ["audit", "review", "incidents"],
  admin: ["agents", "findings", "incidents", "tools"],
};

/** For someone with more roles, nearly everything would come first, and so nothing would. */
const MOST_ROLES = 2;

/** The navigation: Home and a person's own work, and then the rest of what they may open. */
export function placesFor(holds: readonly Authority[]): { name: string; places: Place[] }[] {
  const open = EVERY_PLACE.filter((place) => !PLACES[place].needs || allows(holds, PLACES[place].needs));
  const inGroup = (group: string): Place[] => open.filter((place) => PLACES[place].group === group);
  const roles = ROLES.filter((role) => holds.includes(role));
  const work = roles.length > MOST_ROLES ? inGroup("Other work") : roles.flatMap((role) => OWN_WORK[role]);
  const own = [...new Set<Place>(["home", ...work])];
  return [
    { name: "Your work", places: own },
    ...GROUPS.map((name) => ({ name, places: inGroup(name).filter((place) => !own.includes(place)) })),
  ].filter(({ places }) => places.length > 0);
}

export function placeAt(path: string): Place | undefined {
  const section = `/${path.split("/")[1]}`;
  return EVERY_PLACE.find((place) => PLACES[place].href === section || PLACES[place].also?.includes(section));
}
