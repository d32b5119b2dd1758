import { type Chapter, chapterOf } from "@/lib/domain/story/story";
import type { Caller } from "@/lib/server/platform/caller";
import { loadTrace } from "../reads/trace";
import { normalPeers } from "../review/queue";
import { findingHistory, type HistoryEntry } from "./history";
import { type FindingView, getFinding, listFindings } from "./list";
import type { Subject } from "./subject";

export interface Account {
  subject: Subject;
  chapter: Chapter;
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

async function accountsOf(caller: Caller, subjects: Subject[]): Promise<Account[]> {
  const accountOf = async (subject: Subject): Promise<Account[]> => {
    const trace = await loadTrace(caller, subject.actionId);
    const deed = trace?.dossier.deeds.find(({ id }) => id === subject.actionId);
    return trace && deed ? [{ subject, chapter: chapterOf(deed, trace.dossier) }] : [];
  };
  return (await Promise.all(subjects.map(accountOf))).flat();
}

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
