import { type Comparisons, comparisonsOf } from "@/lib/domain/story/conversation";
import { verdictOf } from "@/lib/domain/story/outcome";
import { type OutcomeQuestion, outcomeQuestionOf } from "@/lib/domain/story/outcome-question";
import { isMessageFrom } from "@/lib/domain/story/record";
import { type Reply, replyFor } from "@/lib/domain/story/reply";
import { type Chapter, chapterOf } from "@/lib/domain/story/story";
import { clipped } from "@/lib/domain/words";
import type { Caller } from "@/lib/server/platform/caller";
import { notFound } from "@/lib/server/platform/errors";
import { keysOf } from "@/lib/server/platform/keys";
import { loadConversation } from "./conversation";
import { loadDossier } from "./dossier";

// What a list's side sheet shows of the open row.

export interface ActionPreview extends Chapter {
  verdict: string;
  reply: Reply;
  question?: OutcomeQuestion;
}

/** One action's part of the story, without the rest of its trace. */
export async function previewAction(caller: Caller, id: string): Promise<ActionPreview> {
  const { dossier } = await loadDossier(caller, { scope: "action", key: keysOf(caller.workspace).id(id) });
  const [deed] = dossier.deeds;
  if (!deed) throw notFound("action");
  return {
    ...chapterOf(deed, dossier),
    verdict: verdictOf(deed, dossier),
    reply: replyFor(deed, dossier),
    question: outcomeQuestionOf(deed),
  };
}

export interface ConversationPreview {
  asked: string | null;
  comparisons: Comparisons;
}

export async function previewConversation(caller: Caller, id: string): Promise<ConversationPreview> {
  const conversation = await loadConversation(caller, id);
  if (!conversation) throw notFound("conversation");
  const { dossier } = conversation;
  const asked = dossier.notes.find((note) => isMessageFrom(note, "customer"))?.detail?.text;
  return { asked: asked ? clipped(asked, 600) : null, comparisons: comparisonsOf(dossier, 5) };
}
