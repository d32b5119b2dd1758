import type postgres from "postgres";
import type { Statement } from "./bulk";
import type { Sql } from "./client";

export type Ask = <Rows extends readonly object[]>(query: postgres.PendingQuery<Rows>) => Promise<Rows>;

/** Queries that are asked for with no `await` between them travel as one message, in order, and get one reply. */
export function askingTogether(tx: Sql): Ask {
  const waiting: Statement[] = [];
  let answers: Promise<unknown[]>;
  return async <Rows extends readonly object[]>(query: postgres.PendingQuery<Rows>) => {
    if (waiting.length === 0) answers = Promise.resolve().then(() => tx.batch(waiting.splice(0)));
    const place = waiting.push(query as unknown as Statement) - 1;
    return (await answers)[place] as Rows;
  };
}
