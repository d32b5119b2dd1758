import { type ReactNode, Suspense, use } from "react";
import { Time } from "@/components/ui/time";
import { type Activity, activityKey, noActivity } from "@/lib/domain/rule-activity";
import { formatCount, listed, plural } from "@/lib/domain/words";
import type { RecentActivity } from "@/lib/server/features/catalogue/activity";

function wordsOf({
  allowed,
  denied,
  asked,
  failed,
  peopleApproved,
  peopleDenied,
  wouldHold,
  wouldAllow,
}: Activity): string {
  const some = (count: number, words: string): string[] => (count > 0 ? [words.replace("#", formatCount(count))] : []);
  const did = [...some(allowed, "allowed #"), ...some(denied, "denied #"), ...some(asked, "asked about #")];
  const would = [...some(wouldHold, "held #"), ...some(wouldAllow, "allowed #")];
  if (did.length + would.length === 0) return "never fired.";
  const people = [...some(peopleApproved, "approved #"), ...some(peopleDenied, "denied #")];
  const open = asked - peopleApproved - peopleDenied;
  return [
    did.length > 0 && `${listed(did)}.`,
    people.length > 0 && `People ${listed(people)}.`,
    open > 0 && `Unanswered: ${formatCount(open)}.`,
    failed > 0 && `It could not be evaluated ${plural(failed, "time")}.`,
    would.length > 0 && `${did.length > 0 ? "In" : "in"} shadow, it would have ${listed(would)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

interface ActivityLineProps {
  activity: Promise<RecentActivity>;
  id: string;
  /** The entry of a rule. A limit has none. */
  tool?: string;
}

function Counted({ activity, id, tool }: ActivityLineProps): ReactNode {
  const { of, since } = use(activity);
  return (
    <>
      At the gate{" "}
      {since ? (
        <>
          since <Time at={since} />
        </>
      ) : (
        "in 30 days"
      )}
      : {wordsOf(of[activityKey(id, tool)] ?? noActivity())}
    </>
  );
}

/** How often a rule or a limit fired, and how people then decided. */
export function ActivityLine(props: ActivityLineProps): ReactNode {
  return (
    <Suspense fallback="Counting…">
      <Counted {...props} />
    </Suspense>
  );
}
