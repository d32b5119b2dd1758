import type { Authority, Role } from "./permissions";

interface ConcernText {
  /** Follows the number, in the singular and the plural. */
  says: [one: string, many: string];
  href: string;
  /** Whose work it is. */
  roles: readonly Role[];
}

/** What can be waiting for someone, the most urgent first. */
const TABLE = {
  approvals: { says: ["request awaits approval", "requests await approval"], href: "/approvals", roles: ["approver"] },
  changes: {
    says: ["change awaits a second admin", "changes await a second admin"],
    href: "/approvals",
    roles: ["admin"],
  },
  unstaffed: {
    says: ["request needs more approvers than there are", "requests need more approvers than there are"],
    href: "/approvals?view=all",
    roles: ["admin"],
  },
  incidents: {
    says: ["incident is open", "incidents are open"],
    href: "/incidents",
    roles: ["support", "admin"],
  },
  unknown: {
    says: ["action has an unknown outcome", "actions have an unknown outcome"],
    href: "/findings?kind=unresolved_unknown",
    roles: ["approver", "finance"],
  },
  mine: {
    says: ["open finding is yours", "open findings are yours"],
    href: "/findings?owner=me",
    roles: ["support", "approver", "finance", "admin"],
  },
  finance: {
    says: ["case is open with finance", "cases are open with finance"],
    href: "/findings?finance=true",
    roles: ["finance"],
  },
  receipts: {
    says: ["receipt has nothing behind it", "receipts have nothing behind them"],
    href: "/findings?kind=unbacked_receipt",
    roles: ["support"],
  },
  forgotten: {
    says: ["approved action never ran", "approved actions never ran"],
    href: "/findings?kind=approved_not_run",
    roles: ["support", "approver"],
  },
  unowned: {
    says: ["open finding has no owner", "open findings have no owner"],
    href: "/findings?owner=none",
    roles: ["admin"],
  },
  uncatalogued: {
    says: ["tool in use is not in the catalogue", "tools in use are not in the catalogue"],
    href: "/tools",
    roles: ["admin"],
  },
  review: {
    says: ["sampled trace awaits review", "sampled traces await review"],
    href: "/review",
    roles: ["support", "auditor"],
  },
} satisfies Record<string, ConcernText>;

export type Concern = keyof typeof TABLE;

export const CONCERNS: Record<Concern, ConcernText> = TABLE;

/** Those that have anything waiting, split into a person's own and everyone else's. */
export function sortConcerns(
  counts: Record<Concern, number>,
  holds: readonly Authority[],
): { own: Concern[]; others: Concern[] } {
  const waiting = (Object.keys(CONCERNS) as Concern[]).filter((concern) => counts[concern] > 0);
  const own = waiting.filter((concern) => CONCERNS[concern].roles.some((role) => holds.includes(role)));
  return { own, others: waiting.filter((concern) => !own.includes(concern)) };
}
