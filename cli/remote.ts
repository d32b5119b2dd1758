import { Refusal } from "@/lib/server/platform/errors";
import { SetupError } from "@/lib/setup-error";

export type Remote = <Reply>(method: string, path: string, body?: object) => Promise<Reply>;

/** The API of the server that `DEEDBOOK_URL` and `DEEDBOOK_TOKEN` name. With no token, this machine's install is meant. */
export function remoteServer(): Remote | undefined {
  const { DEEDBOOK_URL: url, DEEDBOOK_TOKEN: token } = process.env;
  if (!token) return undefined;
  if (!url) throw new SetupError("DEEDBOOK_TOKEN is set, but DEEDBOOK_URL is not. Set both, or neither.");
  if (process.argv.some((word) => /^--workspace(=|$)/.test(word)))
    throw new SetupError("DEEDBOOK_TOKEN already names its workspace. Leave out --workspace, or unset the token.");

  return async (method, path, body) => {
    const headers = { authorization: `Bearer ${token.trim()}`, "content-type": "application/json" };
    const address = `${url.replace(/\/+$/, "")}/api/v1${path}`;
    const response = await fetch(address, { method, headers, body: JSON.stringify(body), redirect: "manual" }).catch(
      (error) => {
        // Its own message may quote the token.
        throw new SetupError(`Could not reach ${url} (${error.cause?.code ?? "no answer"}). Is DEEDBOOK_URL right?`);
      },
    );
    const reply = await response.json().catch(() => undefined);
    if (response.ok && reply) return reply;
    if (!reply?.error?.code) throw new SetupError(`${url} answered HTTP ${response.status}. Is DEEDBOOK_URL right?`);
    throw new Refusal(response.status as Refusal["status"], reply.error.code, reply.error.message);
  };
}
