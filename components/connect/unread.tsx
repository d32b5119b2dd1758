import type { ReactNode } from "react";
import type { ActionResult } from "@/app/action";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { RelativeTime } from "@/components/ui/time";
import { plural } from "@/lib/domain/words";
import type { UnreadGroup } from "@/lib/server/features/import/unread";

type Dismiss = (form: FormData) => Promise<ActionResult<void>>;

const WHAT: Record<UnreadGroup["way"], (count: number) => string> = {
  file: (count) => `${plural(count, "record")} from files`,
  otlp: (count) => `${plural(count, "span")} from OpenTelemetry`,
  events: (count) => `${plural(count, "event")} from the API`,
};

function Row({ group, dismiss }: { group: UnreadGroup; dismiss?: Dismiss }): ReactNode {
  const { id, way, count, message, example, lastAt } = group;
  return (
    <li className="flex flex-col gap-1.5 px-3 py-2.5 text-sm">
      <div className="flex flex-wrap items-center gap-x-3">
        <span className="font-semibold">{WHAT[way](count)}</span>
        <span className="mr-auto text-muted">
          <RelativeTime at={lastAt} />
        </span>
        {dismiss && (
          <ActionForm action={dismiss}>
            <input type="hidden" name="id" value={id} />
            <input type="hidden" name="count" value={count} />
            <Submit variant="ghost" size="sm">
              Dismiss
            </Submit>
          </ActionForm>
        )}
      </div>
      <p className="wrap-anywhere">{message}</p>
      {example && <code className="rounded-md bg-sunken px-2 py-1.5 font-mono text-xs wrap-anywhere">{example}</code>}
    </li>
  );
}

export function Unread({ groups, dismiss }: { groups: UnreadGroup[]; dismiss?: Dismiss }): ReactNode {
  return (
    <ul aria-label="Not understood" className="card divide-y divide-line">
      {groups.map((group) => (
        <Row key={group.id} group={group} dismiss={dismiss} />
      ))}
    </ul>
  );
}
