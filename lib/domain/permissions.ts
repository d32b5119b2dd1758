export const ROLES = ["support", "approver", "finance", "auditor", "admin"] as const;
export type Role = (typeof ROLES)[number];

/** No role implies a grant. */
export const GRANTS = ["contact", "evidence"] as const;
export type Grant = (typeof GRANTS)[number];

/** What an agent's key may be made for. */
export const ABILITIES = ["gate", "record", "read"] as const;
export type Ability = (typeof ABILITIES)[number];

export type Authority = Role | Grant | Ability;

/** Who may do what. Servers and buttons both ask this table. */
const HOLDERS = {
  "log:read": [...ROLES, "read"],
  "gate:use": ["gate"],
  "gate:watch": [...ROLES, "read", "gate"],
  "client:configure": ["gate", "record"],
  "events:record": ["record", "admin"],
  "approvals:decide": ["approver"],
  "actions:resolve": ["approver", "finance"],
  "actions:reopen": ["gate", "approver"],
  "contact:read": ["contact"],
  "evidence:read": ["evidence"],
  "findings:work": ["support", "approver", "finance", "admin"],
  "traces:review": ["support", "approver", "auditor", "admin"],
  "finance:read": ["finance", "auditor"],
  "finance:work": ["finance"],
  "audit:read": ["auditor", "admin"],
  "log:export": ["auditor", "admin"],
  "privacy:manage": ["admin"],
  "changes:confirm": ["admin"],
  "tools:manage": ["admin"],
  "tools:pause": ["admin", "approver"],
  "workspace:manage": ["admin"],
} as const satisfies Record<string, readonly Authority[]>;

export type Permission = keyof typeof HOLDERS;

export const holdersOf = (permission: Permission): readonly Authority[] => HOLDERS[permission];

export const allows = (held: readonly Authority[], permission: Permission): boolean =>
  holdersOf(permission).some((authority) => held.includes(authority));
