import { and, count, desc, eq, inArray, isNotNull, type SQL, sql } from "drizzle-orm";
import { compiled, type Given, query } from "@/db/queries";
import { actions } from "@/db/schema/read";
import { compiledByShape, type Shape } from "@/db/shapes";
import { plannedAfresh } from "@/db/store";
import type { Answer, Vote } from "@/lib/domain/oversight/request";
import { HASTY_MS } from "@/lib/domain/oversight/words";
import type { Workspace } from "@/lib/server/platform/caller";
import { newestFirst, type Paging, type Place, placeOf, timeCursor, toPage } from "@/lib/server/platform/paging";
import type { Page } from "@/sdk/src/contract";
import { SUBJECT, type Subject, toSubject } from "../findings/subject";

// The actions of a period that needed a person. Each query reads the period's rows, and no event.

export interface Span {
  since: Date;
  before: Date;
}

const neededPerson = ({ since, before }: Given<Span>): SQL | undefined =>
  and(sql`${actions.at} >= ${since} and ${actions.at} < ${before}`, isNotNull(actions.answer));

const readReasons = compiled((given: Given<Span>) => {
  const { tool, operation, askedFor, answer } = actions;
  return query
    .select({ tool, operation, askedFor: sql<string>`${askedFor}`, answer: sql<Answer>`${answer}`, count: count() })
    .from(actions)
    .where(neededPerson(given))
    .groupBy(tool, operation, askedFor, answer);
});

export const countRequests = (workspace: Workspace, span: Span) => readReasons(plannedAfresh(workspace), span);

export const MOST_PEOPLE = 200;

const readVoters = compiled((given: Given<Span & { none: 0 }>) => {
  const part = (place: number): SQL => sql.raw(`split_part(vote_text, ' ', ${place})`);
  const cast = query
    .select({
      vote: part(1).as("vote"),
      reported: sql<boolean | null>`${part(2)} = 'true'`.as("reported"),
      waited: sql`nullif(${part(3)}, '')::float8`.as("waited"),
      by: sql<string | null>`array_to_string((string_to_array(vote_text, ' '))[4:], ' ') collate "C"`.as("voter"),
    })
    .from(actions)
    .crossJoin(sql`unnest(${actions.votes}) as vote_text`)
    .where(neededPerson(given))
    // An offset keeps the subquery apart, so that each vote is split once and not for each count.
    .offset(given.none)
    .as("cast_votes");
  const times = (vote: Vote["vote"], also: SQL = sql`true`) =>
    sql<number>`(count(*) filter (where ${cast.vote} = ${vote} and ${also}))::int`;
  return query
    .select({
      by: cast.by,
      reported: cast.reported,
      approved: times("approved"),
      denied: times("denied"),
      edited: times("edited"),
      withdrew: times("withdrew"),
      hasty: times("approved", sql`${cast.waited} < ${HASTY_MS}`),
      waits: sql<number[] | null>`to_json(percentile_disc(array[0.5, 0.9]) within group (order by ${cast.waited}))`,
    })
    .from(cast)
    .groupBy(sql`grouping sets ((), (${cast.by}, ${cast.reported}))`)
    .orderBy(sql`${cast.by} is not null`, desc(count()), cast.by)
    .limit(MOST_PEOPLE + 2);
});

/** The first row is everyone together, and has no `by`. The busiest people follow. */
export const countVotes = (workspace: Workspace, span: Span) =>
  readVoters(plannedAfresh(workspace), { ...span, none: 0 });

export interface Request extends Subject {
  answer: Answer;
  askedFor: string;
  votes: string[];
}

const readRequests = compiledByShape((given: Shape<Span & Place & { expired: boolean }>) => {
  const { at, firstSeq, answer, askedFor, votes } = actions;
  const { isPast, order } = newestFirst(at, firstSeq, given);
  const hasExpired = and(inArray(answer, ["expired", "unused"]), eq(actions.state, "expired"));
  return query
    .select({ ...SUBJECT, at, firstSeq, answer: sql<Answer>`${answer}`, askedFor: sql<string>`${askedFor}`, votes })
    .from(actions)
    .where(and(neededPerson(given), given.expired ? hasExpired : undefined, isPast))
    .orderBy(...order)
    .limit(given.rows);
});

/** Newest first: all of them, or only those that expired. */
export async function listRequests(
  workspace: Workspace,
  span: Span,
  paging: Paging,
  expired = false,
): Promise<Page<Request>> {
  const rows = await readRequests(plannedAfresh(workspace), { ...span, ...placeOf(paging, "number"), expired });
  const page = toPage(rows, paging, ({ at, firstSeq }) => timeCursor(at, firstSeq));
  const items = page.items.map((row) => ({
    ...toSubject(row),
    answer: row.answer,
    askedFor: row.askedFor,
    votes: row.votes ?? [],
  }));
  return { ...page, items };
}
