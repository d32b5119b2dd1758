import type { ReactNode } from "react";
import { Part, YouCanSay } from "@/components/conversation/said-and-done";
import { FindingFlags } from "@/components/trace/finding-flags";
import { ButtonLink } from "@/components/ui/button";
import { Chip } from "@/components/ui/chip";
import { ExportLink } from "@/components/ui/export-link";
import { Link } from "@/components/ui/link";
import { LiveRefresh } from "@/components/ui/live-refresh";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import { StateBadge } from "@/components/ui/state-badge";
import { Time } from "@/components/ui/time";
import type { Named } from "@/lib/domain/named";
import { links, withQuery } from "@/lib/links";
import type { Profile } from "@/lib/server/features/profiles/profile";
import type { Subject } from "@/lib/server/features/profiles/subjects";
import type { ActionPreview } from "@/lib/server/features/reads/previews";

const MOST_CUSTOMERS_NAMED = 3;

export function ProfileHeader({
  subject,
  profile,
  csv,
}: {
  subject: Subject;
  profile: Profile;
  csv: string;
}): ReactNode {
  const { noun, name } = subject;
  const { customers, tenants, lastSeen } = profile;
  const description = (
    <div className="flex flex-wrap items-center gap-x-4 gap-y-1 text-sm">
      {customers.slice(0, MOST_CUSTOMERS_NAMED).map((customer) => (
        <span key={customer.alias} className="wrap-anywhere">
          Customer{" "}
          <Link href={links.customer(customer.alias)} prefetch={false} className="link">
            {customer.name ?? "since erased"}
          </Link>
        </span>
      ))}
      {customers.length > MOST_CUSTOMERS_NAMED && <span>and others</span>}
      {tenants.length === 1 && tenants[0]?.name && <span className="wrap-anywhere">Tenant {tenants[0].name}</span>}
      {lastSeen && (
        <span>
          Last seen <Time at={lastSeen} />
        </span>
      )}
    </div>
  );
  return (
    <PageHeader title={name === null ? `An erased ${noun.toLowerCase()}` : `${noun} ${name}`} description={description}>
      <LiveRefresh initially={false} everyMs={2000} />
      <ExportLink href={csv} />
    </PageHeader>
  );
}

export function GoneNotice({ subject, erasedAt }: { subject: Subject; erasedAt: string | null }): ReactNode {
  const [whose, isGone] = [`This ${subject.noun.toLowerCase()}’s data`, subject.name === null];
  if (!erasedAt && !isGone) return null;
  const title = erasedAt ? (
    <>
      {whose} was erased on <Time at={erasedAt} format="date" />
    </>
  ) : (
    `${whose} was erased, or is past the retention period`
  );
  return (
    <Notice title={title} className="mb-4">
      {isGone
        ? "The id, the words and the contact details are gone."
        : "What can be read here came later, or was kept by a hold."}{" "}
      States, amounts and references remain, so that the books still add up.
    </Notice>
  );
}

interface TenantChoiceProps {
  subject: Subject;
  tenants: Named[];
  chosen?: string;
  path: string;
}

const MOST_TENANTS_OFFERED = 20;

export function TenantChoice({ subject, tenants, chosen, path }: TenantChoiceProps): ReactNode {
  if (tenants.length < 2 && chosen === undefined) return null;
  return (
    <Notice tone={chosen ? "neutral" : "waiting"} className="mb-4">
      Several tenants use this id, and may not mean the same {subject.noun.toLowerCase()}.
      <nav aria-label="Tenant" className="mt-2 flex flex-wrap gap-1">
        <Chip href={path} on={chosen === undefined}>
          All together
        </Chip>
        {tenants.slice(0, MOST_TENANTS_OFFERED).map(({ alias, name }) => (
          <Chip key={alias} href={withQuery(path, { tenant_id: alias })} on={alias === chosen}>
            {name ?? alias}
          </Chip>
        ))}
      </nav>
    </Notice>
  );
}

/** What a customer who writes in most likely asks about. */
export function LastChange({ id, title, verdict, state, findings, reply }: ActionPreview): ReactNode {
  const toTrace = (
    <ButtonLink href={links.action(id)} prefetch={false} size="sm">
      Open the trace
    </ButtonLink>
  );
  return (
    <div className="grid divide-y md:grid-cols-2 md:divide-x md:divide-y-0">
      <Part label="The latest change" aside={toTrace}>
        <p className="text-lg font-semibold">{verdict}</p>
        <p className="flex flex-wrap items-center gap-x-2 gap-y-1 text-sm text-muted">
          {title}
          <StateBadge state={state} />
          <FindingFlags kinds={findings} />
        </p>
      </Part>
      <section aria-label="What you can say" className="min-w-0">
        <YouCanSay reply={reply} />
      </section>
    </div>
  );
}
