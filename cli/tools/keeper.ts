import type { CatalogueSource } from "@/lib/domain/catalogue";
import type { Trial } from "@/lib/domain/trial/report";
import type { Applied } from "@/lib/server/features/catalogue/catalogue";
import type { OperatorCaller } from "@/lib/server/platform/caller";
import { Refusal } from "@/lib/server/platform/errors";
import { SetupError } from "@/lib/setup-error";

/** Whoever keeps the catalogue: this machine's install, or a server that is reached through its API. */
export interface Keeper {
  inForce(): Promise<CatalogueSource & { version: number }>;
  apply(source: CatalogueSource, basedOn?: number): Promise<Applied>;
  trial(source: CatalogueSource, options: { from?: string; to?: string; items?: boolean }): Promise<Trial>;
}

async function local(caller: OperatorCaller): Promise<Keeper> {
  const { applyCatalogue, catalogueInForce } = await import("@/lib/server/features/catalogue/catalogue");
  const { tryCatalogue } = await import("@/lib/server/features/catalogue/trial");
  return {
    inForce: () => catalogueInForce(caller).then(({ version, source }) => ({ version, ...source })),
    apply: (source, basedOn) => applyCatalogue(caller, source, { basedOn }),
    trial: (source, options) => tryCatalogue(caller, source, options),
  };
}

function remote(url: string, token: string): Keeper {
  async function call<Reply>(method: string, path: string, body?: object): Promise<Reply> {
    const headers = { authorization: `Bearer ${token.trim()}`, "content-type": "application/json" };
    const address = `${url.replace(/\/+$/, "")}/api/v1${path}`;
    const response = await fetch(address, { method, headers, body: JSON.stringify(body), redirect: "manual" }).catch(
      (error) => {
        // Its own message may quote the token.
        throw new SetupError(`Could not reach ${url} (${error.cause?.code ?? "no answer"}). Is DEEDBOOK_URL right?`);
      },
    );
    const reply = await response.json().catch(() => undefined);
    if (response.ok && reply) return reply as Reply;
    if (!reply?.error?.code) throw new SetupError(`${url} answered HTTP ${response.status}. Is DEEDBOOK_URL right?`);
    throw new Refusal(response.status as Refusal["status"], reply.error.code, reply.error.message);
  }
  const inForce: Keeper["inForce"] = () => call("GET", "/catalogue");
  return {
    inForce,
    apply: async (source, basedOn) =>
      call("PUT", "/catalogue", { ...source, version: basedOn ?? (await inForce()).version }),
    trial: (catalogue, options) => call("POST", "/catalogue/trials", { catalogue, ...options }),
  };
}

export async function keeperFor(caller: () => Promise<OperatorCaller>): Promise<Keeper> {
  const { DEEDBOOK_URL: url, DEEDBOOK_TOKEN: token } = process.env;
  if (!token) return local(await caller());
  if (!url) throw new SetupError("DEEDBOOK_TOKEN is set, but DEEDBOOK_URL is not. Set both, or neither.");
  if (process.argv.some((word) => /^--workspace(=|$)/.test(word)))
    throw new SetupError("DEEDBOOK_TOKEN already names its workspace. Leave out --workspace, or unset the token.");
  return remote(url, token);
}
