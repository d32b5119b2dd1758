import { Gauge, Plus } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { currentCaller } from "@/app/session";
import { ActivityLine } from "@/components/tools/activity-line";
import { ShadowBadge } from "@/components/tools/rule-sentence";
import { ToolsHeader } from "@/components/tools/tools-header";
import { limitHref } from "@/components/tools/words";
import { Badge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { Link } from "@/components/ui/link";
import { describeLimit } from "@/lib/domain/limits/sentences";
import { hasMaximum } from "@/lib/domain/limits/terms";
import { clipped } from "@/lib/domain/words";
import { recentActivity } from "@/lib/server/features/catalogue/activity";
import { catalogueInForce } from "@/lib/server/features/catalogue/catalogue";
import { can } from "@/lib/server/platform/caller";

export const metadata: Metadata = { title: "Limits" };

export default async function LimitsPage(): Promise<ReactNode> {
  const caller = await currentCaller("log:read");
  const { limits, source } = await catalogueInForce(caller);
  const activity = recentActivity(caller);
  return (
    <>
      <ToolsHeader>
        {can(caller, "tools:manage") && (
          <ButtonLink href={limitHref()}>
            <Plus aria-hidden /> Add a limit
          </ButtonLink>
        )}
      </ToolsHeader>
      {limits.length === 0 ? (
        <EmptyState
          icon={Gauge}
          title="There are no limits"
          description="A limit caps how often, or for how much, agents act on one customer, one order or in all."
        />
      ) : (
        <ul aria-label="Limits" className="card divide-y text-sm">
          {limits.map((limit) => (
            <li key={limit.id} className="px-3 py-2.5 wrap-anywhere">
              <Link href={limitHref(limit.id)} prefetch={false} className="link mr-2 font-semibold">
                {limit.id}
              </Link>
              {limit.shadow && <ShadowBadge />}
              {!source.limits?.some(({ id }) => id === limit.id) && <Badge>Default</Badge>}
              <p>{clipped(describeLimit({ ...limit, shadow: false }), 600)}</p>
              {hasMaximum(limit) && (
                <p className="text-xs text-muted">
                  <ActivityLine activity={activity} id={limit.id} />
                </p>
              )}
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
