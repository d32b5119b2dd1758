"use client";

import { useQueryState } from "nuqs";
import { type CSSProperties, type KeyboardEvent, type ReactNode, useRef } from "react";
import { StateBadge } from "@/components/ui/state-badge";
import { COLUMNS, type Column } from "@/lib/domain/picture/figure";
import { type Direction, neighbourOf } from "@/lib/domain/picture/layout";
import type { Lane, PictureStep } from "@/lib/domain/picture/picture";
import { actionAnchor } from "@/lib/links";
import { FindingFlags } from "./finding-flags";
import { Links } from "./links";
import { LaneNumber } from "./sentence-line";
import { StepButton } from "./step-button";
import { PrintedParticulars, StepDetail } from "./step-detail";

const ARROWS: Record<string, Direction> = { ArrowLeft: "back", ArrowRight: "on", ArrowUp: "up", ArrowDown: "down" };
const TURNED: Record<Direction, Direction> = { back: "up", on: "down", up: "back", down: "on" };

/** Steps lie on the odd lines of the grid, and links between them. */
const lineOf = (column: Column): number => 2 * COLUMNS.indexOf(column) + 1;

/** A cell's place when the picture runs across, under its captions, and when it runs down. */
const cell = (line: number, row: number, span: number): CSSProperties =>
  ({
    "--wide": `${row + 2} / ${line} / span ${span}`,
    "--tall": `${line} / ${row + 1} / auto / span ${span}`,
  }) as CSSProperties;

const CELL = "[grid-area:var(--tall)] @xl:[grid-area:var(--wide)]";

interface LaneViewProps {
  lane: Lane;
  numbered: boolean;
  buttons: ReactNode;
  children: ReactNode;
}

/** One action as linked steps. The chosen one is `?step=` in the address, and its detail opens beneath. */
export function LaneView({ lane, numbered, buttons, children }: LaneViewProps): ReactNode {
  const { steps, links, rows, captions } = lane;
  const [chosenId, choose] = useQueryState("step");
  const chosen = steps.find(({ id }) => id === chosenId);
  const grid = useRef<HTMLDivElement>(null);
  const buttonOf = ({ id }: PictureStep) => grid.current?.querySelector<HTMLElement>(`[data-step="${id}"]`);

  function close(): void {
    if (chosen) buttonOf(chosen)?.focus();
    choose(null);
  }

  function move(event: KeyboardEvent, from: PictureStep): void {
    if (event.key === "Escape" && chosen) return void choose(null);
    const arrow = ARROWS[event.key];
    if (!arrow || event.altKey || event.metaKey) return;
    const [first, second] = steps.slice(0, 2).map((step) => buttonOf(step)?.getBoundingClientRect());
    const runsDown = first && second && second.top >= first.bottom;
    const next = neighbourOf(steps, from, runsDown ? TURNED[arrow] : arrow);
    if (!next) return;
    event.preventDefault();
    buttonOf(next)?.focus();
    if (chosen) choose(next.id);
  }

  return (
    <article id={actionAnchor(lane.id)} className="@container break-inside-avoid first-of-type:scroll-mt-96">
      <div className="grid grid-cols-[minmax(0,1fr)] @xl:grid-cols-[minmax(0,1fr)_auto]">
        <div className="flex min-h-10 flex-wrap items-center gap-x-2 gap-y-1 px-4 pt-3 sm:px-5">
          {numbered && <LaneNumber number={lane.number} />}
          <h3 className="font-semibold wrap-anywhere">{lane.title}</h3>
          <StateBadge state={lane.state} />
          <FindingFlags kinds={lane.findings} />
        </div>
        <div className="flex flex-wrap items-start gap-2 px-4 empty:hidden @max-xl:order-last @max-xl:pb-4 sm:px-5 @xl:pt-3 print:hidden">
          {buttons}
        </div>
        <div className="col-span-full overflow-x-auto px-3 pt-3 pb-4 sm:px-5 @xl:pb-3">
          <div
            ref={grid}
            style={{ "--rows": rows } as CSSProperties}
            className="grid grid-cols-[repeat(var(--rows),minmax(6.25rem,1fr))] [--gap:2.5rem] @xl:grid-cols-[repeat(3,minmax(0,1fr)_var(--gap))_minmax(0,1fr)] @xl:grid-rows-[auto_repeat(var(--rows),1fr)] @4xl:[--gap:4.5rem]"
          >
            {COLUMNS.map((column) => (
              <p key={column} style={{ gridColumn: lineOf(column) }} className="caption row-1 pb-1.5 @max-xl:hidden">
                {captions[column]}
              </p>
            ))}
            {COLUMNS.slice(1).map((column) => (
              <div key={column} style={cell(lineOf(column) - 1, 0, rows)} className={CELL}>
                <Links links={links.filter((link) => link.column === column)} />
              </div>
            ))}
            {steps.map((step) => (
              <div
                key={step.id}
                style={cell(lineOf(step.column), step.row, step.span)}
                className={`${CELL} @container/cell flex w-full max-w-60 justify-self-center px-1 @xl:max-w-none @xl:items-center @xl:px-0 @xl:py-2`}
              >
                <StepButton
                  step={step}
                  aria-expanded={step === chosen}
                  onClick={() => choose(step === chosen ? null : step.id, { history: "push" })}
                  onKeyDown={(event) => move(event, step)}
                />
              </div>
            ))}
          </div>
        </div>
      </div>
      {chosen && <StepDetail key={chosen.id} step={chosen} largeSeq={lane.largeSeq} onClose={close} />}
      <PrintedParticulars steps={steps} />
      <div className="flex flex-col px-4 pb-4 empty:hidden sm:px-5 print:hidden">{children}</div>
    </article>
  );
}
