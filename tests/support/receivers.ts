import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { SMTPServer } from "smtp-server";

/** An HTTP server on loopback that keeps what it is sent. It gives the `answers` that are queued, then 200. */
export async function startReceiver() {
  const requests = [];
  const answers = [];
  const server = createServer(async (request, response) => {
    const raw = await text(request);
    requests.push({ path: request.url, headers: request.headers, raw, body: JSON.parse(raw) });
    const [status, headers] = (await answers.shift()) ?? [200];
    response.writeHead(status, headers).end("ok");
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const { port } = server.address();
  return { port, url: `http://127.0.0.1:${port}/hook/secret-path`, requests, answers };
}

/** A real SMTP server on loopback. It refuses any mailbox that starts with "gone". */
export async function startMailServer() {
  const mails = [];
  const server = new SMTPServer({
    authOptional: true,
    allowInsecureAuth: true,
    disabledCommands: ["STARTTLS"],
    disableReverseLookup: true,
    onAuth: (_auth, _session, done) => done(null, { user: "deedbook" }),
    onRcptTo: ({ address }, _session, done) => done(address.startsWith("gone") ? new Error("No such user") : null),
    async onData(stream, { envelope }, done) {
      const unfolded = (await text(stream)).replaceAll("=\r\n", "").replaceAll("=3D", "=");
      mails.push({ to: envelope.rcptTo.map(({ address }) => address).join(), text: unfolded });
      done();
    },
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { url: `smtp://127.0.0.1:${server.server.address().port}`, mails };
}
