import { EventEmitter, once } from "node:events";
import { overloaded } from "@/lib/server/core/write/failures";
import type { Caller } from "@/lib/server/platform/caller";
import { inTurn } from "@/lib/server/platform/turns";

// A request's body needs room twice: for its bytes, as they arrive, and then in the heap, to be parsed and prepared.
// Room is charged for what has arrived, never for what was only declared, and no workspace can take all of it.

const MB = 1024 * 1024;

/** Past these a body is refused, and its sender comes back. */
const BYTES = { inAll: 96 * MB, aWorkspace: 32 * MB };
/** Past these it waits its turn. In the heap a body takes several times its weight. */
const WEIGHT = { inAll: 36 * MB, aWorkspace: 24 * MB };
/** Each key has this much of both for the gate, and as much for all else, whatever others hold. */
const OWN_ROOM = 2 * MB;
/** A body this small is always taken. */
const ALWAYS_TAKEN = 16 * 1024;

/** Whom a body is charged to. */
export interface Payer {
  workspace: string;
  own: string;
}

export const payerOf = ({ workspace, id }: Caller, lane: "gate" | "other"): Payer => ({
  workspace: workspace.logId,
  own: `${workspace.logId} ${id} ${lane}`,
});

/** All who send no key. */
export const STRANGERS: Payer = { workspace: "strangers", own: "any stranger" };

const held = new Map<string, number>();
const released = new EventEmitter().setMaxListeners(0);

const fits = (account: string, more: number, most: number): boolean => (held.get(account) ?? 0) + more <= most;

/** The room that one request's body holds. */
export class Charge {
  private readonly taken = new Map<string, number>();
  private bytes = 0;

  constructor(private readonly payer: Payer) {}

  private take(account: string, more: number): void {
    held.set(account, (held.get(account) ?? 0) + more);
    this.taken.set(account, (this.taken.get(account) ?? 0) + more);
  }

  /** Throws a 503 if there is no room for a body of this size. */
  growTo(bytes: number): void {
    const more = bytes - this.bytes;
    if (bytes <= ALWAYS_TAKEN || more <= 0) return;
    const [own, workspace, all] = [`bytes ${this.payer.own}`, `bytes ${this.payer.workspace}`, "bytes"];
    const isRoom = fits(workspace, more, BYTES.aWorkspace) && fits(all, more, BYTES.inAll);
    if (!isRoom && !fits(own, more, OWN_ROOM)) throw overloaded();
    for (const account of [own, workspace, all]) this.take(account, more);
    this.bytes = bytes;
  }

  private takeInTurn(account: string, more: number, most: number): Promise<void> {
    return inTurn([account], async () => {
      while (!fits(account, more, most)) await once(released, "room");
      this.take(account, more);
    });
  }

  /** Resolves when the body may be parsed. One that outweighs a workspace's share takes just that. */
  async roomToParse(weight: number): Promise<void> {
    if (weight <= ALWAYS_TAKEN) return;
    const own = `weight ${this.payer.own}`;
    if (fits(own, weight, OWN_ROOM)) return this.take(own, weight);
    const share = Math.min(weight, WEIGHT.aWorkspace);
    await this.takeInTurn(`weight ${this.payer.workspace}`, share, WEIGHT.aWorkspace);
    await this.takeInTurn("weight", share, WEIGHT.inAll);
  }

  release(): void {
    if (this.taken.size === 0) return;
    for (const [account, amount] of this.taken) {
      const left = (held.get(account) ?? 0) - amount;
      if (left > 0) held.set(account, left);
      else held.delete(account);
    }
    this.taken.clear();
    released.emit("room");
  }
}
