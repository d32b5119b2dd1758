import type { ChildProcess } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import postgres from "postgres";
import { ClusterFolder } from "./folder";
import { OWNER_ROLE, serverIsReady, startFailure, startServer, stopServer } from "./server";

export const APP_ROLE = "deedbook_app";
const DATABASE = "deedbook";

/** Advisory locks. Each process that uses the cluster shares the first, so the last to leave can tell that it is. */
const IN_USE = 1;
const SETTING_UP = 2;

/** Long enough for a crashed server's sessions to end. Recovery itself may take as long as it needs. */
const START_PATIENCE_MS = 15_000;
const STARTING_OR_STOPPING = "57P03";

export interface DatabaseUrls {
  /** The role that the app works as. It cannot change an event. */
  app: string;
  /** The role that owns the tables, for migrations, backups and restores. */
  owner: string;
}

/** The private PostgreSQL. The first process that needs it starts it, and the last one stops it. */
export class Cluster {
  private session?: postgres.Sql;
  private joining?: Promise<void>;
  private leaving = false;

  private constructor(
    readonly folder: ClusterFolder,
    private readonly onTrouble: (error: unknown) => void,
  ) {}

  /** `onTrouble` hears when the server is lost. It is then started again. */
  static async join(path: string, onTrouble: (error: unknown) => void): Promise<Cluster> {
    const cluster = new Cluster(new ClusterFolder(path), onTrouble);
    await cluster.createDatabase(await cluster.connect());
    return cluster;
  }

  urls(database: string = DATABASE): DatabaseUrls {
    const host = encodeURIComponent(this.folder.socketFolder);
    return {
      app: `postgres://${APP_ROLE}@${host}:5432/${database}`,
      owner: `postgres://${OWNER_ROLE}@${host}:5432/${database}`,
    };
  }

  async leave(): Promise<void> {
    this.leaving = true;
    await this.joining;
    const { session } = this;
    if (!session) return;
    // This fails if another process, leaving at the same moment, is already stopping the server.
    const [lock] = await session`
      select pg_advisory_unlock_shared(${IN_USE}), pg_try_advisory_lock(${IN_USE}) as last`.catch(() => []);
    if (lock?.last) await stopServer(this.folder);
    await session.end({ timeout: 1 });
  }

  private async connect(): Promise<postgres.Sql> {
    let server: ChildProcess | undefined;
    let deadline = Date.now() + START_PATIENCE_MS;
    for (let pause = 5; ; pause = Math.min(pause * 1.3, 250)) {
      try {
        this.session = await this.openSession();
        return this.session;
      } catch (error) {
        const busy = (error as { code?: string }).code === STARTING_OR_STOPPING;
        if (!busy && Date.now() > deadline) throw startFailure(this.folder);
        const firstStart = !busy && !server;
        if (!busy && (!server || server.exitCode !== null || server.signalCode))
          server = await startServer(this.folder);
        if (busy || firstStart) deadline = Date.now() + START_PATIENCE_MS;
        await sleep(pause);
      }
    }
  }

  private async openSession(): Promise<postgres.Sql> {
    const session: postgres.Sql = postgres(this.urls("postgres").owner, {
      max: 1,
      max_lifetime: null,
      ssl: false,
      onnotice: () => {},
      onclose: () => this.lost(session),
    });
    try {
      await session`select pg_advisory_lock_shared(${IN_USE})`;
      // A shutdown frees the lock of the process that asked for it a moment before it ends this session too.
      if (!serverIsReady(this.folder)) throw new Error("The server is stopping.");
      return session;
    } catch (error) {
      await session.end({ timeout: 0 });
      throw error;
    }
  }

  private lost(session: postgres.Sql): void {
    if (session !== this.session || this.leaving) return;
    this.session = undefined;
    this.onTrouble(new Error("The private PostgreSQL stopped, and is being started again."));
    this.joining = session.end({ timeout: 0 }).then(async () => {
      while (!this.session && !this.leaving) await this.connect().catch(this.onTrouble);
    });
  }

  private async createDatabase(session: postgres.Sql): Promise<void> {
    const exists = async () => (await session`select from pg_database where datname = ${DATABASE}`).count > 0;
    if (await exists()) return;
    await session`select pg_advisory_lock(${SETTING_UP})`;
    const roles = await session`select from pg_roles where rolname = ${APP_ROLE}`;
    if (roles.count === 0) await session`create role ${session(APP_ROLE)} login`;
    if (!(await exists())) await session`create database ${session(DATABASE)}`;
    await session`select pg_advisory_unlock(${SETTING_UP})`;
  }
}
