import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { findProgram } from "@/db/cluster/packages";
import { packageRoot } from "@/lib/package-root";
import { start, until } from "./processes";

/** A self-signed certificate for one loopback address, as files and as options for a server. */
export function makeCertificate(folder: string, name: string, address = "127.0.0.1") {
  const [certFile, keyFile] = ["crt", "key"].map((ending) => join(folder, `${name}.${ending}`));
  const options = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=${name} -addext subjectAltName=IP:${address}`;
  execFileSync(findProgram("openssl"), [...options.split(" "), "-keyout", keyFile, "-out", certFile], {
    stdio: "pipe",
  });
  return { certFile, keyFile, tls: { cert: readFileSync(certFile), key: readFileSync(keyFile) } };
}

/** Runs nginx on loopback with the very `server` block of the manual. Only its ports and its files are replaced. */
export async function startProxy(folder: string, { port, appPort, certFile, keyFile }) {
  const manual = readFileSync(join(packageRoot, "docs/operations.md"), "utf8");
  const server = /```nginx\n(.*?)```/s
    .exec(manual)[1]
    .replace("listen 443", `listen 127.0.0.1:${port}`)
    .replace("127.0.0.1:3000", `127.0.0.1:${appPort}`)
    .replace(/\S+fullchain\.pem/, certFile)
    .replace(/\S+privkey\.pem/, keyFile);
  const scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (use) => `${use}_temp_path ${folder}/${use};`,
  );
  const file = join(folder, "nginx.conf");
  const main = `daemon off; master_process off; pid ${folder}/nginx.pid; events {}`;
  writeFileSync(file, `${main} http { access_log off; ${scratch.join(" ")} ${server} }`);
  const nginx = start([findProgram("nginx"), "-e", "stderr", "-c", file]);
  await until("nginx to listen", async () => {
    if (nginx.child.exitCode !== null) return true;
    const socket = connect(port, "127.0.0.1");
    await once(socket, "connect");
    return socket.destroy();
  });
  if (nginx.child.exitCode !== null) throw new Error(`nginx did not start:\n${nginx.output.stderr}`);
  return nginx;
}
