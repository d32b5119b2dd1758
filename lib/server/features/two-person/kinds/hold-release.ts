import { z } from "zod";
import type { Key } from "@/lib/domain/envelope";
import { shownId } from "@/lib/domain/shown-id";
import { links } from "@/lib/links";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import { applyRelease, refuseUnlessHeld } from "../../privacy/holds";
import { traceIds, traceKeyOf } from "../../proof/scope";
import type { Kind } from "../kind";
import { requestChange } from "../requests";

const Params = z.object({ trace: z.custom<Key>() });

/** A release lets data be deleted, so it needs a second person as a shorter period does. */
export const holdRelease: Kind<z.output<typeof Params>> = {
  name: "hold_release",
  params: Params,
  command: "deedbook retention release",
  verb: "Release the hold",
  effect: "Retention and erasure can then delete this trace's detail and evidence.",

  async describe({ workspace }, { trace }) {
    const id = shownId((await traceIds(workspace, [trace])).get(trace), trace);
    return { facts: [{ label: "Trace", text: id, href: links.trace(id) }] };
  },

  carryOut(confirmer, { params, reason }, commit) {
    return commit((book) => applyRelease(book, confirmer, params.trace, reason));
  },
};

export async function requestRelease(caller: Caller, traceId: string, reason: string): Promise<{ id: string }> {
  authorize(caller, "privacy:manage");
  const trace = await traceKeyOf(caller.workspace, traceId);
  await refuseUnlessHeld(caller.workspace, trace);
  return requestChange(caller, holdRelease, { summary: "Release the hold on a trace", params: { trace }, reason });
}
