import type { Caller } from "@/lib/server/platform/caller";
import { findingHistory, type HistoryEntry } from "../findings/history";
import { type FindingView, getFinding, listFindings } from "../findings/list";
import type { Subject } from "../findings/subject";
import { type ActionPreview, previewAction } from "../reads/previews";
import { normalPeers } from "./queue";

export interface Account {
  subject: Subject;
  chapter: ActionPreview;
}

/** A finding with all that its page shows. */
export interface Incident {
  finding: FindingView;
  /** Its action's story, after the earlier action's if it spans two. */
  accounts: Account[];
  /** The same tool, when all went well. */
  normal: Account[];
  /** The other findings on its action. */
  siblings: FindingView[];
  history: HistoryEntry[];
}

const accountsOf = (caller: Caller, subjects: Subject[]): Promise<Account[]> =>
  Promise.all(subjects.map(async (subject) => ({ subject, chapter: await previewAction(caller, subject.actionId) })));

export async function loadIncident(caller: Caller, id: string): Promise<Incident> {
  const finding = await getFinding(caller, id);
  const { action, related } = finding;
  const [accounts, normal, { items }, history] = await Promise.all([
    accountsOf(caller, related ? [related, action] : [action]),
    normalPeers(caller, action, finding.at).then((peers) => accountsOf(caller, peers)),
    listFindings(caller, { action_id: action.actionId }),
    findingHistory(caller, finding),
  ]);
  return { finding, accounts, normal, siblings: items.filter((other) => other.id !== id), history };
}
