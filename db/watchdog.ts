import postgres from "postgres";
import { closeDatabase, connectDatabase } from "./client";

const BEAT_MS = 1000;
/** Beats, not seconds, so that a process that was itself held up does not blame the database. */
const MOST_MISSED_BEATS = 8;

/**
 * Ends the session of a node that froze while it held a lock which others now wait for. PostgreSQL's own
 * `idle_in_transaction_session_timeout` does so between statements, but no timeout does in the middle of one.
 */
const endFrozenSessions = (sql: postgres.Sql) => sql`
  select pg_terminate_backend(pid) from pg_stat_activity
  where usename = current_user and datname = current_database()
    and state = 'active' and wait_event in ('ClientRead', 'ClientWrite') and state_change < now() - interval '5 seconds'
    and pid in (select unnest(pg_blocking_pids(pid)) from pg_stat_activity where wait_event_type = 'Lock')`;

/**
 * A host that dies says nothing, and TCP takes a quarter of an hour to give up on it. This sends a query each
 * second on a connection of its own, and replaces every pool when that one falls silent. Timing out each query would not do:
 * a COMMIT that is cancelled while it waits for a synchronous standby reports success.
 * Returns how to stop watching.
 */
export function watchDatabase(url: string, onSilence: () => void): () => Promise<void> {
  let [lost, stopped] = [false, false];
  const onclose = (): void => {
    lost = true;
  };
  const connect = () => postgres(url, { max: 1, max_lifetime: null, prepare: false, onclose });
  let heart = connect();
  let waiting: { beats: number } | undefined;

  function replacePools(): void {
    void heart.end({ timeout: 0 });
    void closeDatabase(0);
    connectDatabase(url);
    [heart, waiting] = [connect(), undefined];
    onSilence();
  }

  /** A new connection says nothing of older ones, which may have fallen silent while there was none. */
  function renewPoolsIfOlder(): void {
    if (!lost || stopped) return;
    lost = false;
    void closeDatabase((MOST_MISSED_BEATS * BEAT_MS) / 1000);
    connectDatabase(url);
  }

  function beat(): void {
    if (waiting && ++waiting.beats >= MOST_MISSED_BEATS) replacePools();
    if (waiting) return;
    const sent = { beats: 0 };
    const answered = () => {
      if (waiting === sent) waiting = undefined;
    };
    waiting = sent;
    endFrozenSessions(heart).then(renewPoolsIfOlder).then(answered, answered);
  }

  beat();
  const timer = setInterval(beat, BEAT_MS);
  return () => {
    stopped = true;
    clearInterval(timer);
    return heart.end({ timeout: 0 });
  };
}
