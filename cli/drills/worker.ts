import { spawn } from "node:child_process";
import { once } from "node:events";
import { json } from "node:stream/consumers";
import { Deedbook, withCarrier } from "@/sdk/src";
import type { Ground } from "./ground";
import { type Account, type RefundInput, stripeRefund } from "./refunds";

interface Job {
  connection: Ground["connection"];
  account: Account;
  carrier: string;
  input: RefundInput;
}

/** Gives a job to `deedbook drill worker` in a process of its own, and returns the signal that ended it. */
export async function runDoomedWorker(job: Job): Promise<string | null> {
  const command = [...process.execArgv, process.argv[1] ?? "", "drill", "worker"];
  const worker = spawn(process.execPath, command, { stdio: ["pipe", "ignore", "inherit"] });
  worker.stdin.end(JSON.stringify(job));
  const [, signal] = await once(worker, "exit");
  return signal;
}

/** Makes the refund described on standard input, and dies as the provider's answer arrives. */
export async function workAndDie(): Promise<void> {
  const { connection, account, carrier, input } = (await json(process.stdin)) as Job;
  const die = () => void process.kill(process.pid, "SIGKILL");
  const refund = stripeRefund(new Deedbook({ ...connection, mode: "gate" }), account, {
    timeoutMs: 1500,
    classify: die,
  });
  await withCarrier(carrier, () => refund(input));
}
