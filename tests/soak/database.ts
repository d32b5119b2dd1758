import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import postgres from "postgres";
import { APP_ROLE } from "@/db/cluster";
import { postgresBinaries } from "@/db/cluster/binaries";
import { ClusterFolder } from "@/db/cluster/folder";
import { findProgram, installPackage } from "@/db/cluster/packages";
import { OWNER_ROLE, startServer } from "@/db/cluster/server";
import { until } from "../support/processes";

/** The wires put the databases on loopback, where any local user could reach them. */
const PASSWORD = randomBytes(16).toString("hex");

export const urlOf = (role: string, addresses: string[], query = "") =>
  `postgres://${role}:${PASSWORD}@${addresses.join(",")}/deedbook${query}`;

const hasEnded = (child) => child.exitCode !== null || child.signalCode !== null;

/** One PostgreSQL server, started and killed by the soak. */
export class Database {
  readonly folder: ClusterFolder;
  private server;

  constructor(path: string) {
    this.folder = new ClusterFolder(path);
  }

  get socketFolder() {
    return this.folder.socketFolder;
  }

  async query(text: string, database = "deedbook") {
    const sql = postgres({
      host: this.socketFolder,
      port: 5432,
      user: OWNER_ROLE,
      password: PASSWORD,
      database,
      onnotice: () => {},
    });
    return await sql.unsafe(text).finally(() => sql.end());
  }

  async start() {
    await until(
      "PostgreSQL to start",
      async () => {
        if (!this.server || hasEnded(this.server)) this.server = await startServer(this.folder);
        return this.query("select 1", "postgres");
      },
      180_000,
    );
  }

  async create() {
    await this.start();
    await this.query(`create role ${APP_ROLE} login password '${PASSWORD}'`, "postgres");
    await this.query(`alter role ${OWNER_ROLE} password '${PASSWORD}'`, "postgres");
    const rules = "local all all scram-sha-256\nlocal replication all scram-sha-256\n";
    writeFileSync(join(this.folder.path, "data", "pg_hba.conf"), rules);
    await this.query("select pg_reload_conf()", "postgres");
    await this.query("create database deedbook", "postgres");
  }

  /** Copies `primary`, and returns once that waits for this standby at every commit. */
  async follow(primary: Database) {
    const data = this.folder.inside(join(this.folder.path, "data"));
    const source = `host=${primary.socketFolder} user=${OWNER_ROLE} password=${PASSWORD} application_name=standby`;
    const args = ["-D", data, "-d", source, "--write-recovery-conf", "--checkpoint=fast"];
    const [code] = await once(this.folder.spawn(join(await postgresBinaries(), "pg_basebackup"), args), "exit");
    if (code !== 0) throw new Error(`pg_basebackup failed: see ${this.folder.logFile}`);
    await this.start();
    await primary.query("alter system set synchronous_standby_names = 'standby'");
    await primary.query("alter system set wal_keep_size = '1GB'");
    await primary.query("select pg_reload_conf()");
    const inSync = () => primary.query("select from pg_stat_replication where sync_state = 'sync'");
    await until("the standby to be synchronous", async () => (await inSync()).length > 0);
  }

  async promote() {
    await this.query("select pg_promote(true, 300)");
  }

  /** SIGKILL, for the server and each of its children, so that none of them tidies up. */
  async kill() {
    const { server } = this;
    if (!server || hasEnded(server)) return;
    server.ref();
    server.kill("SIGSTOP");
    // Not the blocking call: the load must go on until the very moment of the kill.
    const { stdout: table } = await promisify(execFile)("ps", ["-A", "-o", "pid=,ppid="]);
    for (const [pid, parent] of table.split("\n").map((line) => line.trim().split(/\s+/).map(Number))) {
      if (parent === server.pid) process.kill(pid, "SIGKILL");
    }
    server.kill("SIGKILL");
    await once(server, "exit");
  }

  async stop() {
    if (!this.server || hasEnded(this.server)) return;
    this.server.ref();
    this.server.kill("SIGQUIT");
    await once(this.server, "exit");
  }
}

/** PgBouncer in transaction mode, the mode in which a session keeps nothing between transactions. */
export async function startPooler(path: string, database: Database) {
  if (!findProgram("pgbouncer")) {
    await installPackage({ title: "PgBouncer", apt: "pgbouncer", brew: "pgbouncer", conda: "pgbouncer" });
  }
  const folder = new ClusterFolder(path);
  const [settings, users] = [join(path, "pgbouncer.ini"), join(path, "users.txt")];
  writeFileSync(users, `"${APP_ROLE}" "${PASSWORD}"\n`);
  writeFileSync(
    settings,
    `[databases]
deedbook = host=${database.socketFolder} port=5432
[pgbouncer]
unix_socket_dir = ${folder.socketFolder}
listen_port = 5432
auth_type = scram-sha-256
auth_file = ${users}
pool_mode = transaction
default_pool_size = 20
max_client_conn = 500
server_login_retry = 1
`,
  );
  const pooler = folder.spawn(findProgram("pgbouncer"), [settings]);
  return { socketFolder: folder.socketFolder, stop: () => pooler.kill("SIGKILL") };
}
