import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { AppNode } from "../support/node";
import { call, refund } from "./load";
import type { Rig } from "./rig";

export interface Scene {
  rig: Rig;
  key: string;
  /** The node whose turn it is. */
  node: AppNode;
  random(): number;
}

/** Each returns when whatever an operator or a supervisor would do has been done. The rest is up to Deedbook. */
export const FAULTS = {
  async "kill app"({ node }: Scene) {
    await node.stop("SIGKILL");
    await node.start();
  },

  async "kill database"({ rig }: Scene) {
    await rig.primary.kill();
    await rig.primary.start();
  },

  async "cut connections"({ rig }: Scene) {
    for (const wire of rig.wires) wire.cut();
  },

  async "stall connections"({ rig, random }: Scene) {
    const resumes = rig.wires.map((wire) => wire.stall());
    await sleep(1000 + random() * 6000);
    for (const resume of resumes) resume();
  },

  async "silence connections"({ rig }: Scene) {
    for (const wire of rig.wires) wire.silence();
  },

  /** Freezes a node at a moment when it holds the workspace's lock. Others must be able to write all the same. */
  async "freeze app"({ rig, node, key }: Scene) {
    for (let tries = 0; tries < 100; tries++) {
      node.signal("SIGSTOP");
      await sleep(100);
      const holders = await rig.primary.query(`
        select from pg_stat_activity where backend_xid is not null and wait_event = 'ClientRead'
          and state_change < now() - interval '80 ms'`);
      if (holders.length > 0) break;
      node.signal("SIGCONT");
      await sleep(20);
    }
    const other = rig.nodes.find((one) => one !== node);
    if (other) assert.equal((await call(other, key, "/actions", refund(randomUUID(), 100))).status, 200);
    else await rig.command(["key", "create", "--can", "read"]);
    node.signal("SIGCONT");
  },

  async "stop app"({ node }: Scene) {
    const { code, stderr } = await node.stop("SIGTERM");
    assert.equal(code, 0, stderr);
    await node.start();
  },
};

export async function promoteStandby({ rig }: Scene) {
  await rig.primary.kill();
  await rig.standby.promote();
  [rig.primary, rig.standby] = [rig.standby, undefined];
}
