import { createInterface } from "node:readline";
import { Deedbook, ToolError } from "../../sdk/src";

let client: Deedbook;
let destination: string;

const ask = async (path, body) =>
  (await fetch(destination + path, { method: "POST", body: JSON.stringify(body) })).json();

async function run(input, { idempotencyKey, metadata }) {
  const told = await ask("/run", { input, key: idempotencyKey, metadata });
  if (told.crash) process.kill(process.pid, "SIGKILL");
  if (told.error) throw new Error(told.error);
  if (told.result) throw new ToolError(told.result, told.message, { fix: told.fix, retryAfterMs: told.retry_after_ms });
  return told;
}

async function obey({ open, flush, name, input, options, fields, resume }) {
  if (open) {
    client = new Deedbook({ url: open.url, key: open.key, spoolDir: open.spool, onWarning() {} });
    destination = open.destination;
    return {};
  }
  if (flush) return client.flush().then(() => ({}));
  const tool = client.guard(name, run, {
    check: options.check === false ? undefined : (_, { metadata }) => ask("/check", { metadata }),
    classify: ({ id, queued }) => (queued ? { result: "pending", reference: id } : undefined),
    timeoutMs: options.timeout_ms,
    waitMs: options.wait_ms,
    maxAttempts: options.max_attempts,
    whenDown: options.when_down,
    mode: options.mode,
  });
  return { outcome: await (resume ? tool.resume(resume, input, fields) : tool(input, fields)) };
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(
    JSON.stringify(await obey(JSON.parse(line)).catch((error) => ({ throws: error.name, error: error.stack }))),
  );
}
