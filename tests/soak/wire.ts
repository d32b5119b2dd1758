import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { join } from "node:path";

const SOCKET = ".s.PGSQL.5432";

/** The network between the app and a database, as a relay on loopback that can be made to fail. */
export class Wire {
  private readonly links = new Set<[Socket, Socket]>();
  private readonly abandoned: Socket[] = [];
  private stalled = false;
  private readonly server = createServer({ noDelay: true }, (client) => this.link(client));

  private constructor(private readonly target: string) {}

  /** `target` is the folder of the database's socket. */
  static async open(target: string) {
    const wire = new Wire(target);
    await once(wire.server.listen(0, "127.0.0.1"), "listening");
    return wire;
  }

  get address() {
    return `127.0.0.1:${this.server.address().port}`;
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
