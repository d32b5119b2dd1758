import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { api } from "./shop";

/** What a run of the tool does. The answer tells the client's tool what to return or throw. */
const BEHAVIOURS = {
  pay: (pay) => pay(),
  queue: (pay) => ({ ...pay(), queued: true }),
  throw: () => ({ error: "connection reset" }),
  crash: () => ({ crash: true }),
  reject: () => ({ result: "rejected", message: "The card has expired", fix: "Ask for another card." }),
  rate_limit: () => ({ result: "rate_limited", message: "Too many requests", retry_after_ms: 50 }),
  pay_and_throw: (pay) => pay() && BEHAVIOURS.throw(),
  pay_and_crash: (pay) => pay() && BEHAVIOURS.crash(),
  pay_and_cut_network(pay, stage) {
    stage.network = "down";
    return pay();
  },
  throw_and_cut_network(_, stage) {
    stage.network = "down";
    return BEHAVIOURS.throw();
  },
};

/** For a client in another process: a destination that ignores idempotency keys, and a faulty way to Deedbook. */
export async function openStage() {
  const stage = { url: "", network: "up", behaviours: [], refunds: [], keys: new Set(), sent: [] };

  function run({ input, key, metadata }) {
    if (input.amount === undefined) return { id: input.order_id, status: "processing" };
    stage.keys.add(key);
    function pay() {
      const id = `re_${stage.refunds.length + 1}`;
      stage.refunds.push({ id, amount: input.amount, actionId: metadata.action_id });
      return { id };
    }
    return BEHAVIOURS[stage.behaviours.shift() ?? "pay"](pay, stage);
  }

  function check({ metadata }) {
    const id = stage.refunds.find(({ actionId }) => actionId === metadata.action_id)?.id;
    return id ? { status: "found", reference: id, output: { id } } : { status: "not_found" };
  }

  const seen = new Set();
  const server = createServer(async (request, response) => {
    const { url, method, headers } = request;
    const body = await text(request);
    const own = { "/run": run, "/check": check }[url];
    if (own) return response.end(JSON.stringify(own(JSON.parse(body))));
    if (stage.network === "down") return response.destroy();
    stage.sent.push(body);
    const passed = { authorization: headers.authorization, "content-type": headers["content-type"] };
    const reply = await fetch(api.url + url, { method, headers: passed, body: body || undefined }).catch(() => {});
    const isLost = { loses_first_replies: !seen.has(url), loses_grants: url.endsWith("/attempts") }[stage.network];
    seen.add(url);
    if (isLost || !reply) return response.destroy();
    response.writeHead(reply.status).end(await reply.text());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  stage.url = `http://127.0.0.1:${server.address().port}`;
  return stage;
}
