import { Flag } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { cx } from "@/components/ui/cx";
import { Link } from "@/components/ui/link";
import { Money } from "@/components/ui/money";
import { Section } from "@/components/ui/section";
import { Time } from "@/components/ui/time";
import { addTo } from "@/lib/domain/collections";
import { capitalize, formatCount } from "@/lib/domain/words";
import { links, withQuery } from "@/lib/links";
import type { LimitStanding } from "@/lib/server/features/profiles/limit-standings";
import type { Profile } from "@/lib/server/features/profiles/profile";

const None = ({ children }: { children: ReactNode }): ReactNode => (
  <p className="card px-3 py-2.5 text-sm text-muted">{children}</p>
);

export function OpenFindings({ newest, count, all }: Profile["findings"] & { all: string }): ReactNode {
  const more = count > newest.length && (
    <Link href={all} prefetch={false} className="link">
      All {formatCount(count)}
    </Link>
  );
  return (
    <Section title="Open findings" aside={more}>
      {newest.length === 0 ? (
        <None>None is open.</None>
      ) : (
        <ul className="card divide-y text-sm">
          {newest.map(({ id, title, about, amount }) => (
            <li key={id}>
              <Link
                href={links.finding(id)}
                prefetch={false}
                className="flex gap-2.5 px-3 py-2.5 -outline-offset-2 hover:bg-sunken/60"
              >
                <Flag aria-hidden className="mt-0.75 size-3.5 shrink-0 text-danger" />
                <span className="min-w-0 flex-1">
                  <span className="block font-semibold">{title}</span>
                  <span className="line-clamp-2 text-xs text-muted wrap-anywhere">{about}</span>
                </span>
                {amount && <Money amount={amount} />}
              </Link>
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}

const NEARLY_FULL = 0.8;

function Meter({ id, rule, counts, usage, shadow, easesAt }: LimitStanding): ReactNode {
  const fullest = usage[0]?.share ?? 0;
  return (
    <li className="px-3 py-2.5">
      <p className="flex items-center justify-between gap-2">
        <Link
          href={withQuery("/tools/limit", { id })}
          prefetch={false}
          title={rule}
          className="quiet-link min-w-0 truncate"
        >
          {id}
        </Link>
        {shadow ? (
          <Badge dashed>In shadow</Badge>
        ) : (
          fullest >= 1 && <Badge tone={fullest > 1 ? "danger" : "waiting"}>{fullest > 1 ? "Over" : "Full"}</Badge>
        )}
      </p>
      {usage.map(({ words, share }) => (
        <div key={words} className="mt-1">
          <p className="font-semibold">{words}</p>
          <div aria-hidden className="mt-1 h-1.5 overflow-hidden rounded-full bg-line">
            <div
              style={{ width: `${Math.min(100, 100 * share)}%` }}
              className={cx(
                "h-full rounded-full",
                share > 1 ? "bg-danger" : share >= NEARLY_FULL ? "bg-waiting" : "bg-accent",
              )}
            />
          </div>
        </div>
      ))}
      <p className="mt-1.5 text-xs text-muted wrap-anywhere">
        {capitalize(counts)}.
        {easesAt && fullest >= NEARLY_FULL && (
          <>
            {" "}
            The oldest stops counting on <Time at={easesAt} />.
          </>
        )}
      </p>
    </li>
  );
}

const MOST_METERS = 8;

export function LimitMeters({ limits, what }: { limits: LimitStanding[]; what: string }): ReactNode {
  return (
    <Section
      title="Limits now"
      aside={limits.length > MOST_METERS && <span className="text-muted">The fullest {MOST_METERS}</span>}
    >
      {limits.length === 0 ? (
        <None>No limit is kept for this {what}.</None>
      ) : (
        <ul className="card divide-y text-sm">
          {limits.slice(0, MOST_METERS).map((limit, place) => (
            <Meter key={place} {...limit} />
          ))}
        </ul>
      )}
    </Section>
  );
}

const MOST_OF_A_NOUN = 8;

/** The newest targets, by what they are. */
export function Related({ title, targets }: { title: string; targets: Profile["targets"] }): ReactNode {
  const byNoun = new Map<string, Profile["targets"]>();
  for (const target of targets) if (target.name !== null) addTo(byNoun, target.noun, target);
  if (byNoun.size === 0) return null;
  return (
    <Section title={title}>
      <dl className="card divide-y text-sm">
        {[...byNoun].map(([noun, some]) => (
          <div key={noun} className="flex gap-3 px-3 py-2">
            <dt className="w-16 shrink-0 py-0.5 text-muted wrap-anywhere">{noun}</dt>
            <dd className="flex min-w-0 flex-wrap gap-x-3">
              {some.slice(0, MOST_OF_A_NOUN).map(({ alias, name }) => (
                <Link key={alias} href={links.target(alias)} prefetch={false} className="link truncate py-0.5">
                  {name}
                </Link>
              ))}
              {some.length > MOST_OF_A_NOUN && <span className="py-0.5 text-muted">and earlier ones</span>}
            </dd>
          </div>
        ))}
      </dl>
    </Section>
  );
}
