import { links } from "@/lib/links";
import type { OperatorCaller } from "@/lib/server/platform/caller";
import { pageUrl } from "@/lib/server/platform/page-url";
import { withContext } from "@/sdk/src";
import { describeError } from "@/sdk/src/errors";
import { FakeProvider } from "@/sdk/src/testing";
import { credentialRotated, everyState, handoff, outOfScope, parameterChanged, twoSubagents } from "./authority";
import { type Ground, openGround } from "./ground";
import { neverRead, runaway, splitRefund } from "./limits";
import { customerErased, sensitiveArgument } from "./privacy";
import { businessRejection, secretInError } from "./replies";
import { connectionCut, deliveredTwice, reconciledByRequestId, timeoutAfterAccept, workerKilled } from "./retries";
import { type Drill, expectThat, Scene } from "./scene";

export const DRILLS: readonly Drill[] = [
  timeoutAfterAccept,
  deliveredTwice,
  parameterChanged,
  credentialRotated,
  businessRejection,
  twoSubagents,
  customerErased,
  everyState,
  outOfScope,
  secretInError,
  connectionCut,
  reconciledByRequestId,
  handoff,
  sensitiveArgument,
  workerKilled,
  splitRefund,
  runaway,
  neverRead,
];

export interface DrillResult {
  number: number;
  title: string;
  passed: boolean;
  problem: string | null;
  /** By the provider's own books. */
  refunds: number;
  trace_id: string;
  url: string;
}

export async function runDrill(ground: Ground, drill: Drill, number: number): Promise<DrillResult> {
  const provider = await FakeProvider.start({ honoursKeys: false });
  const scene = new Scene(ground, provider, number);
  const problem = await withContext(scene.context, async () => {
    scene.deedbook.message("customer", "I was charged twice. Please refund one of the two.");
    await drill.play(scene);
    expectThat("Refunds in the provider's books", provider.refunds.length, drill.refunds);
    if (!drill.erases) await scene.expectOneTrace();
  }).then(() => null, describeError);
  await provider.stop();

  const { trace_id } = scene.context;
  const url = pageUrl(ground.operator.workspace, links.trace(trace_id));
  return {
    number,
    title: drill.title,
    passed: problem === null,
    problem,
    refunds: provider.refunds.length,
    trace_id,
    url,
  };
}

export async function runDrills(
  home: OperatorCaller,
  numbers: readonly number[],
  progress: (text: string) => void,
): Promise<{ workspace: string; drills: DrillResult[] }> {
  const ground = await openGround(home);
  const drills: DrillResult[] = [];
  try {
    for (const [index, drill] of DRILLS.entries()) {
      if (numbers.length > 0 && !numbers.includes(index + 1)) continue;
      progress(`Drill ${index + 1} of ${DRILLS.length}: ${drill.title}`);
      drills.push(await runDrill(ground, drill, index + 1));
    }
  } finally {
    await ground.close();
  }
  return { workspace: ground.operator.workspace.name, drills };
}
