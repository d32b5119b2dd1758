import type { Permission } from "@/lib/domain/permissions";
import { type Caller, can } from "@/lib/server/platform/caller";

const TABS: { href: string; label: string; needs: Permission }[] = [
  { href: "/settings/members", label: "Members", needs: "workspace:manage" },
  { href: "/settings/keys", label: "Keys", needs: "workspace:manage" },
  { href: "/settings/notifications", label: "Notifications", needs: "workspace:manage" },
  { href: "/settings/slack", label: "Slack", needs: "workspace:manage" },
  { href: "/settings/helpdesk", label: "Helpdesk", needs: "workspace:manage" },
  { href: "/settings/privacy", label: "Privacy", needs: "privacy:manage" },
  { href: "/settings/gate", label: "Gate", needs: "workspace:manage" },
  { href: "/settings/account", label: "Account", needs: "log:read" },
];

export const tabsFor = (caller: Caller): { href: string; label: string }[] =>
  TABS.filter(({ needs }) => can(caller, needs));
