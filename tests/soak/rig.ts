import { chmodSync, cpSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { APP_ROLE } from "@/db/cluster";
import { OWNER_ROLE } from "@/db/cluster/server";
import { keyringPath, loadKeyring } from "@/lib/server/platform/keyring";
import { AppNode } from "../support/node";
import { runCli } from "../support/processes";
import { Database, startPooler, urlOf } from "./database";
import { Wire } from "./wire";

export const LAYOUTS = {
  single: { nodes: 1, standby: false, pooler: false },
  replicated: { nodes: 2, standby: true, pooler: false },
  pooled: { nodes: 2, standby: false, pooler: true },
};

/** App nodes and databases, with a wire between them. Nodes share only the database and a copy of the keyring. */
export class Rig {
  // Under /tmp and open to pass through, because the databases reach one another's sockets by path.
  readonly folder = mkdtempSync("/tmp/deedbook-soak-");
  readonly nodes: AppNode[] = [];
  readonly wires: Wire[] = [];
  primary: Database;
  standby?: Database;
  private pooler;

  async start(layout: (typeof LAYOUTS)["single"]) {
    chmodSync(this.folder, 0o711);
    const at = (name: string) => join(this.folder, name);
    this.primary = new Database(at("primary"));
    await this.primary.create();
    if (layout.standby) this.standby = new Database(at("standby"));
    await this.standby?.follow(this.primary);
    if (layout.pooler) this.pooler = await startPooler(at("pooler"), this.primary);

    for (const server of [this.pooler ?? this.primary, this.standby]) {
      if (server) this.wires.push(await Wire.open(server.socketFolder));
    }
    const wired = this.wires.map(({ address }) => address);
    const writable = "?target_session_attrs=read-write";
    const direct = [encodeURIComponent(this.primary.socketFolder)];
    const env = {
      DATABASE_URL: urlOf(APP_ROLE, wired, layout.pooler ? "?prepare=false" : writable),
      DATABASE_OWNER_URL: urlOf(OWNER_ROLE, layout.pooler ? direct : wired, writable),
    };

    loadKeyring(this.folder);
    for (let n = 0; n < layout.nodes; n++) {
      mkdirSync(at(`home-${n}`), { mode: 0o700 });
      cpSync(keyringPath(this.folder), keyringPath(at(`home-${n}`)));
      this.nodes.push(new AppNode({ ...env, DEEDBOOK_HOME: at(`home-${n}`), DEEDBOOK_LOG_LEVEL: "warn" }));
    }
    // Together, on an empty database, so that both try to migrate it.
    await Promise.all(this.nodes.map((node) => node.start()));
  }

  async command(args: string[], node = this.nodes[0]) {
    const { code, json, stdout, stderr } = await runCli([...args, "--json"], node.env);
    if (code !== 0) throw new Error(`deedbook ${args.join(" ")} exited with ${code}:\n${stdout}${stderr}`);
    return json;
  }

  async stop() {
    await Promise.all(this.nodes.map((node) => node.stop("SIGKILL")));
    for (const wire of this.wires) wire.close();
    this.pooler?.stop();
    await Promise.all([this.primary?.stop(), this.standby?.stop()]);
    rmSync(this.folder, { recursive: true, force: true });
  }
}
