import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { text } from "node:stream/consumers";
import { SMTPServer } from "smtp-server";

/** An HTTP server on loopback that keeps what it is sent. It gives the `answers` that are queued, then 200. */
export async function startReceiver(tls?: object) {
  const requests = [];
  const answers = [];
  const server = (tls ? createTlsServer : createServer)(tls ?? {}, async (request, response) => {
    const raw = await text(request);
    requests.push({ path: request.url, headers: request.headers, raw, body: JSON.parse(raw) });
    const [status, headers] = (await answers.shift()) ?? [200];
    response.writeHead(status, headers).end("ok");
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const { port } = server.address();
  return { port, url: `${tls ? "https" : "http"}://127.0.0.1:${port}/hook/secret-path`, requests, answers };
}

/** A real SMTP server on loopback. It refuses any mailbox that starts with "gone", and anyone but `login` if given. */
export async function startMailServer({ tls = undefined, login = undefined } = {}) {
  const mails = [];
  const logins = [];
  const server = new SMTPServer({
    ...(tls ?? { allowInsecureAuth: true, disabledCommands: ["STARTTLS"] }),
    authOptional: !login,
    disableReverseLookup: true,
    onAuth({ username, password }, _session, done) {
      logins.push(username);
      const isRight = !login || (username === login.user && password === login.password);
      done(isRight ? null : new Error("Wrong password"), { user: username });
    },
    onRcptTo: ({ address }, _session, done) => done(address.startsWith("gone") ? new Error("No such user") : null),
    async onData(stream, { envelope, secure, user }, done) {
      const unfolded = (await text(stream)).replaceAll("=\r\n", "").replaceAll("=3D", "=");
      mails.push({ to: envelope.rcptTo.map(({ address }) => address).join(), text: unfolded, secure, user });
      done();
    },
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  // A client that does not trust the certificate hangs up.
  server.on("error", () => {});
  const { port } = server.server.address();
  return { url: `smtp://127.0.0.1:${port}`, port, mails, logins };
}
