"use client";

import { type ReactNode, useEffect, useState } from "react";
import { open, preview } from "@/app/w/[workspace]/incidents/actions";
import { ActionForm, Submit } from "@/components/ui/action-form";
import { cx } from "@/components/ui/cx";
import { Choice, Field, Input, Textarea } from "@/components/ui/field";
import { attempt } from "@/components/ui/form-failure";
import { Link } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { Time } from "@/components/ui/time";
import { type IncidentFilter, pausesFor } from "@/lib/domain/incidents/model";
import type { Reach } from "@/lib/domain/incidents/reach";
import { kindWords, pauseWords, plainTitle } from "@/lib/domain/incidents/words";
import { formatCount, plural } from "@/lib/domain/words";
import { links } from "@/lib/links";
import type { Draft, Preview } from "@/lib/server/features/incidents/draft";
import type { KnownNames } from "@/lib/server/features/pauses/pauses";
import { Amounts } from "./labels";
import { ReachFigures } from "./reach-figures";
import { ScopeFields } from "./scope-fields";

const TYPING_MS = 300;

/** What a filter and some traces would hold. The last answer stays until the next has come. */
function usePreview(first: Preview, filter: string | undefined, traces: string[]) {
  const [answer, setAnswer] = useState<{ filter?: string; data: Preview; error?: string }>({ filter, data: first });
  const isStale = answer.filter !== filter;
  useEffect(() => {
    if (!isStale) return;
    let isWanted = true;
    const timer = setTimeout(async () => {
      const { data, error } = await attempt(() => preview({ filter, traces }));
      if (isWanted) setAnswer((last) => ({ filter, data: data ?? last.data, error }));
    }, TYPING_MS);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [isStale, filter, traces]);
  return { ...answer, isStale };
}

function WouldHold({ reach }: { reach: Reach }): ReactNode {
  if (reach.actions === 0) {
    return (
      <p className="text-sm text-muted">
        Nothing so far. Name an agent, a version, a tool, a kind or a period that has changes.
      </p>
    );
  }
  return (
    <>
      <ReachFigures reach={reach} />
      <ul className="mt-4 divide-y border-y text-sm">
        {reach.byKind.slice(0, 8).map(({ kind, actions, amounts }) => (
          <li key={`${kind}`} className="flex items-baseline gap-2 py-1.5">
            <span className="wrap-anywhere">{kindWords(kind)}</span>
            <span className="text-muted">{formatCount(actions)}</span>
            <span className="ml-auto text-right">
              <Amounts amounts={amounts} />
            </span>
          </li>
        ))}
      </ul>
      <p className="mt-3 text-xs text-muted">
        From <Time at={reach.first} /> to <Time at={reach.last} />
      </p>
    </>
  );
}

interface NewIncidentFormProps {
  draft: Draft;
  first: Preview;
  known: KnownNames;
  mayPause: boolean;
  /** Goes beneath the preview. */
  children?: ReactNode;
}

export function NewIncidentForm({ draft, first, known, mayPause, children }: NewIncidentFormProps): ReactNode {
  const { traces, from } = draft;
  const [typed, setTyped] = useState(draft.filter);
  const [filters, setFilters] = useState(from !== "list");
  const filter: IncidentFilter | null = filters ? typed : null;
  const { data, error, isStale } = usePreview(first, filter ? JSON.stringify(filter) : undefined, traces);
  const targets = mayPause ? pausesFor(filter) : [];
  const these = from === "trace" ? "this trace" : `the list's ${plural(traces.length, "trace")}`;
  return (
    <>
      {data.alike.map(({ id, title, openedAt, openedBy }) => (
        <Notice key={id} tone="accent" className="mb-5">
          <Link href={links.incident(id)} prefetch={false} className="link font-semibold">
            {title}
          </Link>{" "}
          is open on the same changes. {openedBy} opened it on <Time at={openedAt} />.
        </Notice>
      ))}
      <div className="grid items-start gap-x-10 gap-y-6 lg:grid-cols-2">
        <ActionForm action={open} className="flex flex-col gap-4">
          <Field label="Title">
            <Input
              name="title"
              required
              maxLength={200}
              autoComplete="off"
              defaultValue={
                from === "filter" && Object.values(draft.filter).some(Boolean)
                  ? plainTitle(draft.filter).slice(0, 200)
                  : undefined
              }
            />
          </Field>
          {traces.map((trace) => (
            <input key={trace} type="hidden" name="traces[]" value={trace} />
          ))}
          {from !== "filter" && (
            <fieldset>
              <legend className="text-sm font-semibold">It holds</legend>
              <Choice
                type="radio"
                name="holds"
                checked={!filters}
                onChange={() => setFilters(false)}
                label={`Only the changes in ${these}`}
              />
              <Choice
                type="radio"
                name="holds"
                checked={filters}
                onChange={() => setFilters(true)}
                label="Those, and every change that matches a filter"
              />
            </fieldset>
          )}
          {filters && (
            <ScopeFields filter={typed} known={known} onChange={(change) => setTyped({ ...typed, ...change })} />
          )}
          <Field label="What is known so far (optional)">
            <Textarea name="note" maxLength={4000} />
          </Field>
          {targets.length > 0 && (
            <Choice
              name="pause"
              className="rounded-md border bg-surface px-3 py-2.5"
              label={<strong className="wrap-anywhere">Pause {pauseWords(targets)} now</strong>}
              hint="The gate denies each one until someone resumes. Calls that go round the gate are not stopped."
            />
          )}
          <Submit size="lg">Open the incident</Submit>
        </ActionForm>
        <div className="flex min-w-0 flex-col gap-4 max-lg:order-first lg:sticky lg:top-20">
          <section
            aria-label="What it would hold"
            aria-busy={isStale}
            className={cx("card p-4 transition-opacity sm:p-5", isStale && "opacity-60")}
          >
            <h2 className="mb-3 font-semibold">What it would hold</h2>
            {error ? <p className="text-sm text-danger">{error}</p> : <WouldHold reach={data.reach} />}
          </section>
          {children}
        </div>
      </div>
    </>
  );
}
