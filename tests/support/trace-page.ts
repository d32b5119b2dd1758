import { pictureOf } from "@/lib/domain/picture/picture";
import { timelineOf } from "@/lib/domain/picture/timeline";
import { linesOf } from "@/lib/domain/picture/told";
import { loadTrace } from "@/lib/server/features/reads/trace";

/** All that a trace's page draws. */
export async function tracePage(caller, id) {
  const { dossier, focusId } = await loadTrace(caller, id);
  const lanes = pictureOf(dossier, focusId);
  return { lanes, lines: linesOf(dossier, lanes), ...timelineOf(dossier, lanes, Date.now()) };
}
