import { and, isNotNull, isNull, lt, not } from "drizzle-orm";
import { z } from "zod";
import { query } from "@/db/queries";
import { actions } from "@/db/schema/read";
import { compiledByShape, oneOf, type Shape } from "@/db/shapes";
import { plannedAfresh } from "@/db/store";
import type { Key } from "@/lib/domain/envelope";
import { ACTION_STANDINGS, type ActionStanding } from "@/lib/domain/incidents/model";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { holds } from "@/lib/server/platform/conditions";
import { anyText, flag } from "@/lib/server/platform/filters";
import { newestFirst, type Paging, type Place, placeOf, timeCursor, toPage } from "@/lib/server/platform/paging";
import type { Page } from "@/sdk/src/contract";
import { type Subject, subjectsByKey } from "../findings/subject";
import {
  actionMark,
  actionStanding,
  isMember,
  isUndone,
  marksAction,
  type Scoped,
  type Values,
  valuesOf,
} from "./standings";

/** Which of an incident's actions to list, or to mark all at once. */
export const memberFilterSchema = z.object({
  standing: z.enum(ACTION_STANDINGS).optional(),
  kind: anyText,
  with_finding: flag("A finding holds for it"),
});
export type MemberFilter = z.output<typeof memberFilterSchema>;

const narrowing = ({ standing, kind, with_finding }: MemberFilter) => ({
  kind,
  with_finding,
  standing,
  isOpen: standing === "open",
});

type Narrowed = Values & MemberFilter & { isOpen: boolean };

const isWanted = (given: Shape<Narrowed>) =>
  and(
    isMember(given),
    // The same, in a form from which the planner can tell that few may be left.
    given.isOpen ? and(isNull(actionMark.key), not(isUndone)) : oneOf(actionStanding, given.standing),
    oneOf(actions.kind, given.kind),
    holds(isNotNull(actions.findingKinds), given.with_finding),
  );

export interface Member extends Subject {
  key: Key;
  standing: ActionStanding;
  /** The record shows it corrected, so there is no mark to take back. */
  undone: boolean;
}

const readPage = compiledByShape((given: Shape<Narrowed & Place>) => {
  const { key, at, firstSeq } = actions;
  const { isPast, order } = newestFirst(at, firstSeq, given);
  return query
    .select({ key, at, firstSeq, standing: actionStanding, undone: isUndone })
    .from(actions)
    .leftJoin(actionMark, marksAction(given))
    .where(and(isWanted(given), isPast))
    .orderBy(...order)
    .limit(given.rows);
});

/** An incident's actions with how each stands, newest first. */
export async function listMembers(
  caller: Caller,
  incident: Scoped,
  filter: MemberFilter = {},
  paging: Paging = {},
): Promise<Page<Member>> {
  authorize(caller, "log:read");
  const { workspace } = caller;
  const values = { ...(await valuesOf(workspace, incident)), ...narrowing(filter), ...placeOf(paging, "number") };
  const page = toPage(await readPage(plannedAfresh(workspace), values), paging, (row) =>
    timeCursor(row.at, row.firstSeq),
  );
  const subjects = await subjectsByKey(
    workspace.id,
    page.items.map(({ key }) => key),
  );
  const items = page.items.flatMap(({ key, standing, undone }) => {
    const subject = subjects.get(key);
    return subject ? { ...subject, key, standing, undone } : [];
  });
  return { ...page, items };
}

/** The most actions or customers whose keys are held at once, for a bulk change, an export or a trial. */
export const MOST_AT_ONCE = 250_000;

export interface Among {
  keys?: Key[];
  /** Only what the log held at this size. */
  seen?: number;
}

const readKeys = compiledByShape((given: Shape<Narrowed & Among & { undone?: boolean }>) =>
  query
    .select({ key: actions.key })
    .from(actions)
    .leftJoin(actionMark, marksAction(given))
    .where(
      and(
        isWanted(given),
        oneOf(actions.key, given.keys),
        given.seen && lt(actions.firstSeq, given.seen),
        holds(isUndone, given.undone),
      ),
    )
    .limit(MOST_AT_ONCE + 1),
);

/** One more than `MOST_AT_ONCE`, if there are more. */
export async function memberKeys(
  { workspace }: Caller,
  incident: Scoped,
  filter: MemberFilter = {},
  among: Among & { undone?: boolean } = {},
): Promise<Key[]> {
  const values = { ...(await valuesOf(workspace, incident)), ...narrowing(filter), ...among };
  return (await readKeys(plannedAfresh(workspace), values)).map(({ key }) => key);
}
