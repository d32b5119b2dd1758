import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { join } from "node:path";

const SOCKET = ".s.PGSQL.5432";

/** The network between the app and a database, as a relay between two socket folders that can be made to fail. */
export class Wire {
  private readonly links = new Set<[Socket, Socket]>();
  private readonly abandoned: Socket[] = [];
  private stalled = false;
  private readonly server = createServer((client) => this.link(client));

  private constructor(
    readonly socketFolder: string,
    private readonly target: string,
  ) {}

  static async open(socketFolder: string, target: string) {
    mkdirSync(socketFolder, { mode: 0o700 });
    const wire = new Wire(socketFolder, target);
    await once(wire.server.listen(join(socketFolder, SOCKET)), "listening");
    return wire;
  }

  private link(client: Socket) {
    const database = connect(join(this.target, SOCKET));
    const link: [Socket, Socket] = [client, database];
    this.links.add(link);
    for (const [from, to] of [link, link.toReversed()]) {
      from.on("data", (bytes) => this.links.has(link) && to.write(bytes));
      from.on("error", () => {});
      from.on("close", () => this.links.delete(link) && to.destroySoon());
      if (this.stalled) from.pause();
    }
  }

  private get sockets() {
    return [...this.links].flat();
  }

  cut() {
    for (const socket of this.sockets) socket.destroy();
  }

  /** Nothing gets through until the function that this returns is called. */
  stall() {
    this.stalled = true;
    for (const socket of this.sockets) socket.pause();
    return () => {
      this.stalled = false;
      for (const socket of this.sockets) socket.resume();
    };
  }

  /** The connections now open lose all that is sent on them, and neither end is ever told. New ones work. */
  silence() {
    this.abandoned.push(...this.sockets);
    this.links.clear();
  }

  close() {
    this.cut();
    for (const socket of this.abandoned) socket.destroy();
    this.server.close();
  }
}
