import type { CatalogueSource } from "@/lib/domain/catalogue";
import type { Trial } from "@/lib/domain/trial/report";
import type { Applied } from "@/lib/server/features/catalogue/catalogue";
import type { OperatorCaller } from "@/lib/server/platform/caller";
import { type Remote, remoteServer } from "../remote";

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

function remote(call: Remote): Keeper {
  const inForce: Keeper["inForce"] = () => call("GET", "/catalogue");
  return {
    inForce,
    apply: async (source, basedOn) =>
      call("PUT", "/catalogue", { ...source, version: basedOn ?? (await inForce()).version }),
    trial: (catalogue, options) => call("POST", "/catalogue/trials", { catalogue, ...options }),
  };
}

export async function keeperFor(caller: () => Promise<OperatorCaller>): Promise<Keeper> {
  const server = remoteServer();
  return server ? remote(server) : local(await caller());
}
