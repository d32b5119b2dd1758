import { CLI, freePort, start, until } from "./processes";

/** A `deedbook serve` process that can be killed and started again on the same port. */
export class AppNode {
  process: ReturnType<typeof start>;
  url: string;

  constructor(
    readonly env: Record<string, string>,
    private readonly command = [...CLI, "serve"],
    private readonly options = {},
  ) {}

  async start(withinMs = 120_000) {
    this.env.PORT ??= String(await freePort());
    this.url = `http://127.0.0.1:${this.env.PORT}`;
    this.process = start(this.command, this.env, this.options);
    const { child, output } = this.process;
    await until(
      "the server to start",
      () => child.exitCode !== null || output.stdout.includes(this.env.DEEDBOOK_PUBLIC_URL ?? this.url),
      withinMs,
    );
    if (child.exitCode !== null) throw new Error(`The server did not start:\n${output.stderr}`);
    return this;
  }

  signal(name: NodeJS.Signals) {
    this.process?.child.kill(name);
  }

  /** Resolves with the exit code and the output. */
  stop(name: NodeJS.Signals = "SIGTERM") {
    this.signal(name);
    return this.process?.done;
  }
}
