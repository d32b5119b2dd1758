import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { WebSocketServer } from "ws";
import { StandInApp } from "./app";

// A stand-in for Slack on loopback, built from its docs: the Web API's methods that Deedbook calls, and Socket Mode.

const MOST_SOCKETS = 10;

/** Any token of this form is good, and names its app. */
export function newTokens(id = `A${randomBytes(5).toString("hex").toUpperCase()}`) {
  const secret = () => randomBytes(8).toString("hex");
  return { id, tokens: { appToken: `xapp-1-${id}-${secret()}`, botToken: `xoxb-1-${id}-${secret()}` } };
}

export async function startSlack(port = 0) {
  const apps = new Map<string, StandInApp>();
  const appOf = (id) => apps.get(id) ?? apps.set(id, new StandInApp(id)).get(id);
  const tickets = new Map<string, StandInApp>();

  function answer(app, kind, method, args) {
    if (method === "auth.test") {
      return kind === "xapp" ? { app_id: app.id } : { team: "Acme", team_id: "T0ACME", bot_id: `B${app.id}` };
    }
    if ((kind === "xapp") !== (method === "apps.connections.open"))
      return { ok: false, error: "not_allowed_token_type" };
    if (kind === "xoxb")
      return app.methods[method] ? app.methods[method](args) : { ok: false, error: "unknown_method" };
    const path = `/link/?ticket=${randomBytes(8).toString("hex")}`;
    tickets.set(path, app);
    return { url: `ws://127.0.0.1:${server.address().port}${path}` };
  }

  const server = createServer(async (request, response) => {
    const [, area, method, deed] = request.url.split("/");
    const body = await text(request);
    const reply = (json) => response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(json));
    // For a test in another process, which acts as the app's users.
    if (area === "users") {
      const done = Promise.resolve().then(() => appOf(method)[deed](...JSON.parse(body)));
      return reply(
        await done.then(
          (result) => ({ result }),
          ({ message }) => ({ error: message }),
        ),
      );
    }

    const [token, kind, id] = /(xapp|xoxb)-1-(A\w+)-\w+$/.exec(request.headers.authorization ?? "") ?? [];
    if (!token || appOf(id).revoked.includes(token)) return reply({ ok: false, error: "invalid_auth" });
    const app = appOf(id);
    const args = Object.fromEntries(new URLSearchParams(body));
    for (const name of ["blocks", "view"]) if (args[name]) args[name] = JSON.parse(args[name]);
    app.calls.push(method);
    const fault = app.faults[method]?.shift();
    if (fault?.status) return response.writeHead(fault.status, fault.headers).end();
    if (fault?.error) return reply({ ok: false, error: fault.error });
    const result = { ok: true, ...answer(app, kind, method, args) };
    await fault?.after?.();
    return fault?.lost ? response.destroy() : reply(result);
  });

  const sockets = new WebSocketServer({ server }).on("connection", (socket, { url }) => {
    const app = tickets.get(url);
    tickets.delete(url);
    if (!app || app.sockets.length >= MOST_SOCKETS) return socket.close();
    app.sockets.push(socket);
    socket.on("close", () => {
      app.sockets = app.sockets.filter((other) => other !== socket);
    });
    socket.on("message", (data) => app.acknowledged(JSON.parse(data)));
    socket.send(
      JSON.stringify({ type: "hello", num_connections: app.sockets.length, connection_info: { app_id: app.id } }),
    );
  });

  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    apiUrl: `http://127.0.0.1:${server.address().port}/api/`,
    newApp() {
      const { id, tokens } = newTokens();
      return Object.assign(appOf(id), { tokens });
    },
    close() {
      for (const socket of sockets.clients) socket.terminate();
      server.close().closeAllConnections();
    },
  };
}
