import { type Branch, COLUMNS, type Column, type Figure, type Tie, type Tied } from "./figure";

/** A step in its column. It is centred on the rows that it spans. */
export interface Placed extends Figure {
  column: Column;
  /** Counted from 0. */
  row: number;
  span: number;
}

/** It crosses the gap before the column of its step. `start` and `end` are percentages of the picture's height. */
export interface Link extends Tie {
  from: string;
  to: string;
  column: Column;
  start: number;
  end: number;
}

export interface Layout<Step extends Placed = Placed> {
  rows: number;
  /** In the order in which they are read: each attempt is followed by what came of it. */
  steps: Step[];
  links: Link[];
}

const middleOf = ({ row, span }: Placed): number => row + span / 2;

/** Places an action's tree on a grid, on which no two steps share a cell. */
export function placeSteps(intent: Figure, approval: Tied, branches: Branch[]): Layout {
  const spanOf = ({ outcomes }: Branch): number => Math.max(1, outcomes.length);
  const rows = branches.reduce((sum, branch) => sum + spanOf(branch), 0);
  const steps = new Map<string, Placed>();
  const ties: [from: string, to: string, tie?: Tie][] = [[intent.id, approval.figure.id, approval.tie]];
  const place = (figure: Figure, column: Column, row: number, span: number): void =>
    void steps.set(figure.id, { ...figure, column, row, span });

  place(intent, "intent", 0, rows);
  place(approval.figure, "approval", 0, rows);
  let row = 0;
  for (const branch of branches) {
    const { figure, tie, outcomes, joins } = branch;
    place(figure, "attempt", row, spanOf(branch));
    ties.push([approval.figure.id, figure.id, tie]);
    outcomes.forEach((outcome, index) => {
      place(outcome.figure, "effect", row + index, 1);
      ties.push([figure.id, outcome.figure.id, outcome.tie]);
    });
    if (joins) ties.push([figure.id, joins.id, joins.tie]);
    row += spanOf(branch);
  }

  const heightOf = (step: Placed): number => Math.round((10_000 * middleOf(step)) / rows) / 100;
  const links = ties.flatMap(([from, to, tie]) => {
    const [left, right] = [steps.get(from), steps.get(to)];
    return tie && left && right
      ? { ...tie, from, to, column: right.column, start: heightOf(left), end: heightOf(right) }
      : [];
  });
  return { rows, steps: [...steps.values()], links };
}

/** How far across the gap a link's bar or break lies. Its curve has ended by then. */
const BAR_AT = 78;
const BREAK_AT = 62;

/** A link's curve in a square of 100. A stop ends short of its step, where its bar is. */
export function pathOf({ start, end, line }: Link): string {
  const bend = line === "stop" ? BAR_AT - 10 : line === "broken" ? BREAK_AT - 10 : 100;
  return `M0 ${start}C${bend / 2} ${start} ${bend / 2} ${end} ${bend} ${end}H${line === "stop" ? BAR_AT : 100}`;
}

/** Where on that curve its bar, break or mark lies. */
export function markOf({ start, end, line }: Link): { along: number; across: number } {
  if (line === "stop") return { along: BAR_AT, across: end };
  return line === "broken" && start !== end
    ? { along: BREAK_AT, across: end }
    : { along: 50, across: (start + end) / 2 };
}

export type Direction = "back" | "on" | "up" | "down";

/** The step that an arrow key leads to: the nearest in that direction. */
export function neighbourOf<Step extends Placed>(
  steps: readonly Step[],
  from: Step,
  direction: Direction,
): Step | undefined {
  const column = COLUMNS[COLUMNS.indexOf(from.column) + (direction === "on" ? 1 : direction === "back" ? -1 : 0)];
  const below = (step: Placed): number => middleOf(step) - middleOf(from);
  return steps
    .filter((step) => step.column === column)
    .filter((step) => (direction === "up" ? below(step) < 0 : direction !== "down" || below(step) > 0))
    .sort((a, b) => Math.abs(below(a)) - Math.abs(below(b)))[0];
}
