import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { WebSocket } from "undici";
import { findProgram } from "@/db/cluster/packages";

export const ENTER = "\uE007";

async function launch(profile: string) {
  const program = process.env.FIREFOX_PATH ?? ["firefox-esr", "firefox"].map(findProgram).find(Boolean);
  if (!program) throw new Error("Install Firefox (on Debian, firefox-esr), or set FIREFOX_PATH.");
  const child = spawn(program, ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"], {
    stdio: ["ignore", "ignore", "pipe"],
  });
  let said = "";
  const address = await new Promise((resolve, reject) => {
    child.stderr.on("data", (piece) => {
      said += piece;
      const [, url] = /listening on (ws:\S+)\n/.exec(said) ?? [];
      if (url) resolve(url);
    });
    child.once("error", reject).once("exit", () => reject(new Error(`Firefox did not start: ${said}`)));
  });
  return { child, address };
}

/** Firefox's own remarks on leaving a page whose stream is open or opening. That the stream works is tested apart. */
const LEFT_THE_PAGE = /\/live was interrupted while|establish a connection to the server at \S+\/live\./;

/** WebDriver BiDi is JSON over a WebSocket. `errors` gathers what pages throw or log as an error. */
async function connect(address: string) {
  const socket = new WebSocket(`${address}/session`);
  await once(socket, "open");
  const answers = [];
  const errors = [];
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    if (message.type !== "event") answers[message.id](message);
    else if (message.params.level === "error" && !LEFT_THE_PAGE.test(message.params.text))
      errors.push(message.params.text);
  };
  async function send(method: string, params = {}) {
    const answer = await new Promise((resolve) => {
      socket.send(JSON.stringify({ id: answers.push(resolve) - 1, method, params }));
    });
    if (answer.type === "error") throw new Error(`${method}: ${answer.message}`);
    return answer.result;
  }
  await send("session.new", { capabilities: {} });
  await send("session.subscribe", { events: ["log.entryAdded"] });
  return { send, errors };
}

/** One tab of the machine's own Firefox, with a new profile. */
export async function startFirefox(origin: string) {
  const profile = await mkdtemp(join(tmpdir(), "deedbook-firefox-"));
  const { child, address } = await launch(profile);
  const { send, errors } = await connect(address);
  const { context } = await send("browsingContext.create", { type: "tab" });
  const perform = (source) => send("input.performActions", { context, actions: [{ id: source.type, ...source }] });

  /** Runs `work(argument)` in the page. Both cross as JSON. */
  async function run(work, argument = null) {
    const expression = `JSON.stringify((${work})(${JSON.stringify(argument)}) ?? null)`;
    const reply = await send("script.evaluate", { expression, target: { context }, awaitPromise: false });
    if (reply.type === "exception") throw new Error(reply.exceptionDetails.text);
    return JSON.parse(reply.result.value);
  }

  return {
    errors,
    run,
    goto: (path: string) =>
      send("browsingContext.navigate", { context, url: new URL(path, origin).href, wait: "complete" }),
    resize: (width: number, height: number) =>
      send("browsingContext.setViewport", { context, viewport: { width, height } }),
    setCookie: ({ name, value }) =>
      send("storage.setCookie", {
        cookie: { name, value: { type: "string", value }, domain: new URL(origin).hostname },
      }),
    type: (text: string) =>
      perform({
        type: "key",
        actions: [...text].flatMap((value) => ["keyDown", "keyUp"].map((type) => ({ type, value }))),
      }),
    async screenshot(path: string) {
      await writeFile(path, (await send("browsingContext.captureScreenshot", { context })).data, "base64");
    },
    async stop() {
      child.kill();
      await once(child, "exit");
      await rm(profile, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
