"use client";

import { CalendarDays, ChevronDown, X } from "lucide-react";
import { Popover } from "radix-ui";
import { type FormEvent, type ReactNode, useState } from "react";
import { Button, buttonClass } from "@/components/ui/button";
import { cx } from "@/components/ui/cx";
import { Input } from "@/components/ui/field";
import { useListView } from "@/components/ui/list-view";
import { POPOVER } from "@/components/ui/popover";
import { formatMinute, formatTime, useZone, zoneWords } from "@/components/ui/time";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "@/lib/domain/durations";
import { capitalize } from "@/lib/domain/words";
import { isDay } from "@/lib/domain/zones";

const PRESETS = {
  "Last hour": HOUR_MS,
  "Last 24 hours": DAY_MS,
  "Last 7 days": 7 * DAY_MS,
  "Last 30 days": 30 * DAY_MS,
};

interface Range {
  from?: string;
  to?: string;
}

const written = (instant?: number): string | undefined =>
  instant === undefined ? undefined : new Date(instant).toISOString().replace(".000Z", "Z");

/** An end that is left out is open. */
export const rangeQuery = (start?: number, end?: number) => ({ from: written(start), to: written(end) });

export function useSetRange(): (start?: number, end?: number) => void {
  const { filter, change } = useListView();
  return (start, end) => change({ filter: { ...filter, ...rangeQuery(start, end) } });
}

/** A link may give whole UTC days, both included. They are shown as that. */
function rangeWords({ from, to }: Range, zone: string): string {
  const say = (edge: string): string =>
    isDay(edge) ? formatTime(new Date(edge), "day", "UTC") : formatMinute(new Date(edge), zone);
  const inUtc = [from, to].some((edge) => edge && isDay(edge)) ? ", UTC" : "";
  if (from && to) return `${from === to ? say(from) : `${say(from)} – ${say(to)}`}${inUtc}`;
  if (from) return `Since ${say(from)}${inUtc}`;
  return to ? `Until ${say(to)}${inUtc}` : "All time";
}

/** One end of the range by the browser's own clock. With no time it is the whole day. */
interface Edge {
  day: string;
  time: string;
}

function edgeAt(instant: number | undefined, isEnd: boolean): Edge {
  if (instant === undefined) return { day: "", time: "" };
  const onTheClock = instant - new Date(instant).getTimezoneOffset() * MINUTE_MS;
  const isMidnight = onTheClock % DAY_MS === 0;
  const text = new Date(onTheClock - (isMidnight && isEnd ? DAY_MS : 0)).toISOString();
  return { day: text.slice(0, 10), time: isMidnight ? "" : text.slice(11, 16) };
}

const instantAt = ({ day, time }: Edge, isEnd: boolean): number | undefined =>
  day ? Date.parse(`${day}T${time || (isEnd ? "24:00" : "00:00")}`) : undefined;

function RangeForm({ from, to, onChoose }: Range & { onChoose: (start?: number, end?: number) => void }): ReactNode {
  const zone = useZone();
  const [typed, setTyped] = useState({
    From: edgeAt(from ? Date.parse(from) : undefined, false),
    To: edgeAt(to ? Date.parse(to) + (isDay(to) ? DAY_MS : 0) : undefined, true),
  });
  const [start, end] = [instantAt(typed.From, false), instantAt(typed.To, true)];
  const isBackwards = start !== undefined && end !== undefined && start >= end;
  function submit(event: FormEvent): void {
    event.preventDefault();
    if (!isBackwards) onChoose(start, end);
  }
  return (
    <form onSubmit={submit} className="flex flex-col gap-2 border-t pt-3">
      {(["From", "To"] as const).map((edge) => (
        <fieldset key={edge} className="flex min-w-0 gap-1.5">
          <legend className="mb-1 text-sm font-semibold">{edge}</legend>
          <Input
            type="date"
            aria-label={`${edge}, day`}
            min="1970-01-02"
            max="9998-12-30"
            value={typed[edge].day}
            onChange={({ target }) => setTyped({ ...typed, [edge]: { ...typed[edge], day: target.value } })}
            className="flex-1"
          />
          <Input
            type="time"
            aria-label={`${edge}, time`}
            value={typed[edge].time}
            onChange={({ target }) => setTyped({ ...typed, [edge]: { ...typed[edge], time: target.value } })}
          />
        </fieldset>
      ))}
      <p aria-live="polite" className={cx("text-xs", isBackwards ? "text-danger" : "text-muted")}>
        {isBackwards
          ? "“From” must come before “To”."
          : `${capitalize(zoneWords(zone))}. With no time, the whole day counts.`}
      </p>
      <Button type="submit" variant="primary" disabled={isBackwards}>
        Show this range
      </Button>
    </form>
  );
}

export function RangePicker(): ReactNode {
  const { from, to } = useListView().filter as Range;
  const [zone, setRange] = [useZone(), useSetRange()];
  const [open, setOpen] = useState(false);
  function choose(start?: number, end?: number): void {
    setOpen(false);
    setRange(start, end);
  }
  const isSet = Boolean(from ?? to);
  return (
    <span className="inline-flex">
      <Popover.Root open={open} onOpenChange={setOpen}>
        <Popover.Trigger className={buttonClass({ size: "sm", className: cx("relative", isSet && "rounded-r-none") })}>
          <CalendarDays aria-hidden className="text-muted" />
          <span className="sr-only">Range: </span>
          <span suppressHydrationWarning>{rangeWords({ from, to }, zone)}</span>
          {!isSet && <ChevronDown aria-hidden className="text-muted" />}
        </Popover.Trigger>
        <Popover.Content
          aria-label="Range"
          align="start"
          sideOffset={6}
          collisionPadding={12}
          className={cx(POPOVER, "w-84")}
        >
          <div className="grid grid-cols-2 gap-1.5">
            {Object.entries(PRESETS).map(([name, length]) => (
              <Button
                key={name}
                size="sm"
                onClick={() => choose(Math.floor((Date.now() - length) / MINUTE_MS) * MINUTE_MS)}
              >
                {name}
              </Button>
            ))}
          </div>
          <RangeForm from={from} to={to} onChoose={choose} />
        </Popover.Content>
      </Popover.Root>
      {isSet && (
        <Button size="sm" aria-label="Show all time" onClick={() => setRange()} className="-ml-px rounded-l-none">
          <X aria-hidden className="text-muted" />
        </Button>
      )}
    </span>
  );
}
