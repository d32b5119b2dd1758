import { join } from "node:path";
import { LRUCache } from "lru-cache";
import { Deedbook, DeedbookError, type DeedbookOptions } from "@/sdk/src";
import type { ClientConfig } from "@/sdk/src/contract";
import { derivedId } from "@/sdk/src/ids";
import { modeOf, openLink } from "@/sdk/src/link";

export interface Caller {
  /** The same for one key in every process, and no secret. */
  id: string;
  /** Speaks with the caller's own key, so that its scopes bind its calls. */
  deedbook: Deedbook;
}

/** Why a request is turned away. */
export class Refused extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

const BELIEVED_MS = 5000;

/** Admits the agents' keys of the proxy's own workspace. Another workspace's catalogue could allow anything. */
export class Callers {
  private readonly known = new LRUCache<string, Caller & { checkedAt: number }>({ max: 1000 });
  /** Each workspace has its own digest key, so that tells them apart. */
  private workspace: string | undefined;

  constructor(private readonly options: DeedbookOptions) {}

  async learnWorkspace(): Promise<string> {
    this.workspace = (await this.configOf(this.options.key)).digest_key;
    return this.workspace;
  }

  async admit(request: Request): Promise<Caller> {
    const key = /^Bearer +(\S+)$/i.exec(request.headers.get("authorization") ?? "")?.[1];
    if (!key) throw new Refused(401, "Send a Deedbook agent's key, as `Authorization: Bearer KEY`.");
    const id = derivedId("mcp", "caller", key);
    const known = this.known.get(id);
    if (known && Date.now() - known.checkedAt < BELIEVED_MS) return known;
    try {
      await this.check(key);
    } catch (error) {
      if (error instanceof Refused) this.known.delete(id);
      if (error instanceof Refused) throw error;
      // While Deedbook is down, a caller who was let in before still gets its reads.
      if (!known) throw new Refused(503, "Deedbook, which must know the key, is not answering.");
    }
    const caller = { id, deedbook: this.known.get(id)?.deedbook ?? this.clientFor(id, key), checkedAt: Date.now() };
    this.known.set(id, caller);
    return caller;
  }

  private async check(key: string): Promise<void> {
    const { digest_key, can } = await this.configOf(key).catch((error) => {
      const isRefused = error instanceof DeedbookError && (error.status === 401 || error.status === 403);
      throw isRefused ? new Refused(error.status, error.message) : error;
    });
    if (digest_key !== this.workspace && digest_key !== (await this.learnWorkspace())) {
      throw new Refused(403, "This key belongs to another workspace than the proxy's own.");
    }
    const needed = modeOf(this.options) === "observe" ? "record" : "gate";
    if (!can.includes(needed)) throw new Refused(403, `This key was made without --can ${needed}.`);
  }

  private configOf(key: string | undefined): Promise<ClientConfig> {
    return openLink({ ...this.options, key }).transport.get("/client-config");
  }

  /** A report is accepted only from a key that could have made the call, so each key has its own spool. */
  private clientFor(id: string, key: string): Deedbook {
    const shared = this.options.spoolDir ?? process.env.DEEDBOOK_SPOOL;
    return new Deedbook({ ...this.options, key, spoolDir: shared ? join(shared, id) : undefined });
  }
}
