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
import type { FindingView } from "@/lib/server/features/findings/list";
import type { LimitStanding } from "@/lib/server/features/profiles/limit-standings";
import type { Profile } from "@/lib/server/features/profiles/profile";
import { FINDING_KINDS } from "@/sdk/src/contract";

const None = ({ children }: { children: ReactNode }): ReactNode => (
  <p className="card px-3 py-2.5 text-sm text-muted">{children}</p>
);

const MOST_PROBLEMS = 5;

/** The findings of one action are one problem, named by the gravest. */
function Problem({ findings }: { findings: FindingView[] }): ReactNode {
  const [gravest, ...others] = FINDING_KINDS.flatMap((kind) => findings.filter((one) => one.kind === kind));
  if (!gravest) return null;
  return (
    <li className="flex gap-2.5 px-3 py-2.5">
      <Flag aria-hidden className="mt-0.75 size-3.5 shrink-0 text-danger" />
      <div className="min-w-0 flex-1">
        <p className="flex justify-between gap-2 font-semibold">
          <Link href={links.finding(gravest.id)} prefetch={false} className="hover:underline">
            {gravest.title}
          </Link>
          {gravest.amount && <Money amount={gravest.amount} className="text-danger" />}
        </p>
        <p className="line-clamp-2 text-xs text-muted wrap-anywhere">{gravest.about}</p>
        <p className="mt-1 flex flex-wrap gap-x-3 text-xs/6 empty:hidden">
          {others.map(({ id, title }) => (
            <Link key={id} href={links.finding(id)} prefetch={false} className="quiet-link">
              {title}
            </Link>
          ))}
        </p>
      </div>
    </li>
  );
}

export function OpenFindings({ newest, count, all }: Profile["findings"] & { all: string }): ReactNode {
  const byAction = new Map<string, FindingView[]>();
  for (const finding of newest) addTo(byAction, finding.action.actionId, finding);
  const shown = [...byAction].slice(0, MOST_PROBLEMS);
  const more = count > shown.flatMap(([, findings]) => findings).length && (
    <Link href={all} prefetch={false} className="link">
      All {formatCount(count)}
    </Link>
  );
  return (
    <Section title="Open findings" aside={more}>
      {shown.length === 0 ? (
        <None>None is open.</None>
      ) : (
        <ul className="card divide-y text-sm">
          {shown.map(([id, findings]) => (
            <Problem key={id} findings={findings} />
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
        <div key={words} className="mt-0.5">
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
        {[...byNoun]
          .sort(([, a], [, b]) => b.length - a.length)
          .map(([noun, some]) => (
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
