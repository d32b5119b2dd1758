import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chownSync, closeSync, lstatSync, mkdirSync, openSync } from "node:fs";
import { join } from "node:path";
import { SetupError } from "@/lib/setup-error";
import { isRoot } from "./packages";

/** A socket's whole path must fit in about 100 bytes. */
const LONGEST_SOCKET_FOLDER = 85;

interface Account {
  uid: number;
  gid: number;
}

/** PostgreSQL refuses to run as root. */
function unprivilegedAccount(): Account {
  const id = (flag: string, name: string): number =>
    Number.parseInt(spawnSync("id", [flag, name], { encoding: "utf8" }).stdout, 10);
  for (const name of ["postgres", "nobody"]) {
    const uid = id("-u", name);
    if (uid) return { uid, gid: id("-g", name) };
  }
  throw new SetupError("PostgreSQL cannot run as root. Add a user named postgres, or run as an ordinary user.");
}

function makePrivateFolder(path: string): Account {
  if (mkdirSync(path, { recursive: true, mode: 0o700 }) || (isRoot && lstatSync(path).uid === 0)) {
    const { uid, gid } = isRoot ? unprivilegedAccount() : lstatSync(path);
    chownSync(path, uid, gid);
  }
  return lstatSync(path);
}

/** The folder of one cluster: its data, its log and its socket, which only its owner and root can reach. */
export class ClusterFolder {
  readonly socketFolder: string;
  readonly logFile: string;
  private readonly owner: Account;

  constructor(readonly path: string) {
    this.owner = makePrivateFolder(path);
    this.logFile = join(path, "postgres.log");
    const shortName = `/tmp/deedbook-${createHash("sha256").update(path).digest("hex").slice(0, 16)}`;
    this.socketFolder = Buffer.byteLength(path) <= LONGEST_SOCKET_FOLDER && !path.includes(",") ? path : shortName;
    if (makePrivateFolder(this.socketFolder).uid !== this.owner.uid) {
      throw new SetupError(`${this.socketFolder} belongs to another user. Remove it, or shorten DEEDBOOK_HOME.`);
    }
  }

  /**
   * A path as PostgreSQL's programs must name it. Their account may be shut out of the folders above this one
   * (root's home, say), so on Linux they reach it through a descriptor that they inherit.
   */
  inside(path: string): string {
    return isRoot && process.platform === "linux" ? path.replace(this.path, "/proc/self/fd/3") : path;
  }

  /** Runs a program as the folder's owner, in a session of its own, so that Ctrl-C reaches Deedbook first. */
  spawn(program: string, args: string[]): ChildProcess {
    const log = openSync(this.logFile, "a", 0o600);
    const folder = openSync(this.path, "r");
    try {
      return spawn(program, args, {
        ...(isRoot && { uid: this.owner.uid, gid: this.owner.gid }),
        cwd: "/",
        detached: true,
        env: { PATH: process.env.PATH, LC_ALL: "C", TZ: "UTC" } as unknown as NodeJS.ProcessEnv,
        stdio: ["ignore", log, log, folder],
      });
    } finally {
      closeSync(log);
      closeSync(folder);
    }
  }
}
