import { z } from "zod";
import type { Approver } from "@/lib/domain/approvers";
import { type Told, toldIn } from "@/lib/domain/call-seen";
import { inBatches } from "@/lib/domain/collections";
import { aliasOf, type LoggedEvent, proposalIn } from "@/lib/domain/envelope";
import type { Vote } from "@/lib/domain/gate/approve";
import type { Proposal } from "@/lib/domain/gate/propose";
import { asProposed, reasonFor } from "@/lib/domain/gate/propose";
import { holding } from "@/lib/domain/limits/judge";
import { standingSentence } from "@/lib/domain/limits/sentences";
import { canonicalJson } from "@/lib/log/canonical";
import { authorize, type Caller, type PersonCaller } from "@/lib/server/platform/caller";
import { currentTime } from "@/lib/server/platform/clock";
import { invalid, isRefusal, notFound, Refusal } from "@/lib/server/platform/errors";
import { checked } from "@/lib/server/platform/input";
import { keysOf } from "@/lib/server/platform/keys";
import { BasedOn } from "@/lib/server/platform/versions";
import {
  type ActionReply,
  DENIAL_CATEGORIES,
  type DenialCategory,
  type Json,
  type JsonObject,
  LIMITS,
  type Money,
} from "@/sdk/src/contract";
import { getPath, setPath } from "@/sdk/src/paths";
import { originalsOf } from "../log/evidence";
import { type LoadedAction, loadActions } from "../log/read";
import { type Settings, settingsOf } from "../log/settings";
import { callKeyOf } from "../record/prepare";
import { authorOf, staffEvent } from "../write/change";
import { callOf } from "./call";
import { BODIES, laterDraft, readBody } from "./calls";
import { judgementNow } from "./look";
import { prepareSuccessor } from "./proposals";
import { rule } from "./rule";
import { subjectOf } from "./subject";

export const decisionSchema = z.object({
  decision: z.enum(["approved", "denied"]),
  input_hash: z.string().describe("The action's hash, as it was shown"),
  reason: z.string().max(4000).nullish(),
  reason_category: z.enum(DENIAL_CATEGORIES).nullish(),
  seen: z.array(z.string()).max(200).nullish().describe("The ids of the twins that were shown beside it"),
  seen_limits: z
    .array(z.string().max(LIMITS.idLength))
    .max(250)
    .nullish()
    .describe("The ids of the limits and pauses that were shown as holding it"),
  edits: z
    .record(z.string().regex(/^input\../), z.json())
    .nullish()
    .describe("New values by path; they make a successor"),
});

export function approverOf({
  id,
  email,
  workspace,
  groups,
}: Pick<PersonCaller, "id" | "email" | "workspace" | "groups">): Approver {
  return { id, groups, identityKeys: [id, email].map(keysOf(workspace).search) };
}

function person(caller: Caller): PersonCaller {
  authorize(caller, "approvals:decide");
  return caller as PersonCaller;
}

/** A proposal, as whole as it was kept. */
interface Kept {
  original: LoggedEvent<"action.proposed">;
  input: Json;
  told?: Told;
}

async function proposedInput(caller: Caller, actionId: string): Promise<Kept> {
  const [loaded] = await loadActions(caller, [keysOf(caller.workspace).id(actionId)]);
  if (!loaded) throw notFound("action");
  const original = proposalIn(loaded.events);
  if (!original) throw new Refusal(409, "not_proposed", "This action was only reported, so the gate has no say in it.");
  const { fields } = (await originalsOf(caller.workspace, [original])).get(original.envelope.seq) ?? {};
  return {
    original,
    input: fields?.input ?? null,
    told: original.detail ? toldIn(original.detail, fields) : undefined,
  };
}

const cannotEdit = (why: string): Refusal => new Refusal(409, "cannot_edit", `${why} Deny it, and say what to change.`);

/** An edit may change how much, but not make it unreadable or nothing, or turn a payment round. */
function refuseOddAmount(was: Money, now: Money | undefined): void {
  if (!now) throw invalid("That leaves no amount that can be read. Check its decimals and its currency.");
  if (now.minor === was.minor || (now.minor !== 0 && now.minor < 0 === was.minor < 0)) return;
  throw invalid(`The amount must stay ${was.minor < 0 ? "below" : "above"} zero. To allow nothing, deny the request.`);
}

function edited(caller: Caller, settings: Settings, { original, input, told }: Kept, edits: JsonObject): Proposal {
  const { tool = "", operation, call_key, unhashed } = original.envelope;
  if (callKeyOf(keysOf(caller.workspace), { tool, operation, input }, unhashed) !== call_key) {
    throw cannotEdit("Part of this input was never stored, so an edited copy could not be hashed.");
  }
  let changed: Json = { input };
  for (const [path, value] of Object.entries(edits)) {
    if (getPath({ input }, path) === undefined) throw invalid(`The input has no field ${path}.`);
    changed = setPath(changed, path, value);
  }
  const successor = prepareSuccessor(
    caller,
    settings,
    original,
    { input: getPath(changed, "input") ?? null },
    told,
    "person",
  );
  const { event, detail = {} } = successor.draft;
  if (event.call_key === call_key) throw invalid("The edits change nothing that the hash covers.");
  const { amount: was } = original.envelope;
  if (was && settings.catalogue.find(tool, operation)?.entry.amount) refuseOddAmount(was, event.amount);
  // The edits go back to the agent in the clear, so they must hold nothing that is masked.
  for (const [path, value] of Object.entries(edits)) {
    if (canonicalJson(getPath({ input: detail.input ?? null }, path) ?? null) !== canonicalJson(value)) {
      throw cannotEdit(`${path} holds masked data, which cannot be edited here.`);
    }
  }
  detail.edits = { ...original.detail?.edits, ...edits };
  return successor;
}

/** What an edit would come to, so that the approver reads it before it counts. */
export async function previewEdit(
  caller: Caller,
  actionId: string,
  edits: JsonObject,
): Promise<{ consequence: string; deniedBecause?: string; passes: string[]; lifts: string[] }> {
  const kept = await proposedInput(person(caller), actionId);
  const { draft, call } = edited(caller, await settingsOf(caller.workspace), kept, edits);
  const policy = await judgementNow(caller.workspace, asProposed({ draft }, currentTime()), call);
  return {
    consequence: draft.detail?.consequence ?? "",
    deniedBecause: policy.decision === "denied" ? reasonFor(policy) : undefined,
    passes: holding(policy.standings).map((standing) => standingSentence(standing, draft.event.amount)),
    lifts: policy.heldBy,
  };
}

/** Approves or denies. With `edits`, the answer is the successor. */
export async function decide(caller: Caller, actionId: string, body: unknown): Promise<ActionReply> {
  const decider = person(caller);
  const approver = approverOf(decider);
  const parsed = decisionSchema.safeParse(body);
  if (!parsed.success) throw invalid(z.prettifyError(parsed.error));
  const { decision, input_hash: inputHash, reason, reason_category, seen, seen_limits, edits } = parsed.data;
  const keys = keysOf(caller.workspace);
  const key = keys.id(actionId);
  const denies = decision === "denied";
  if (denies && !reason?.trim()) throw invalid("A denial needs a reason.");

  const draft = staffEvent(
    caller,
    denies ? "approval.denied" : "approval.granted",
    {
      action_key: key,
      approver: { id: approver.id, role: "approver" },
      reason_category: denies ? (reason_category ?? "other") : undefined,
      via: decider.via,
    },
    { reason: reason?.trim() || undefined },
  );
  const vote: Vote = { approver, inputHash, draft, seenKeys: seen?.map(keys.id), seenHolds: seen_limits ?? undefined };
  if (denies || !edits || Object.keys(edits).length === 0) {
    return rule(caller, () => ({ key, command: () => ({ type: "vote", key, vote }) }));
  }
  const kept = await proposedInput(caller, actionId);
  return rule(caller, (settings) => {
    const successor = edited(caller, settings, kept, edits as JsonObject);
    return { key, command: () => ({ type: "edit", key, vote, successor }) };
  });
}

const DENIALS_AT_ONCE = 200;

/** Denies each that has not begun. An action's hash never changes, so its id says what was on screen. */
export async function denyAll(
  caller: Caller,
  ids: readonly string[],
  denial: { reason: string; reason_category: DenialCategory },
): Promise<{ denied: number; skipped: number }> {
  const keys = [...new Set(ids.map(keysOf(person(caller).workspace).id))];
  let denied = 0;
  for (const [batch] of inBatches(keys, DENIALS_AT_ONCE)) {
    const loaded = await loadActions(caller, batch, { details: false });
    const denyOne = ({ action: { key, inputHash = "" } }: LoadedAction): Promise<void> =>
      decide(caller, aliasOf(key), { decision: "denied", input_hash: inputHash, ...denial }).then(
        () => void denied++,
        (error) => {
          if (!isRefusal(error) || error.status === 503) throw error;
        },
      );
    await Promise.all(loaded.map(denyOne));
  }
  return { denied, skipped: keys.length - denied };
}

export function withdraw(caller: Caller, actionId: string, reason?: string): Promise<ActionReply> {
  const key = keysOf(person(caller).workspace).id(actionId);
  const draft = staffEvent(caller, "approval.withdrawn", { action_key: key }, { reason });
  return rule(caller, () => ({ key, command: () => ({ type: "withdraw", key, draft }) }));
}

export const OutcomeSeen = z.object({
  based_on: BasedOn.shape.basedOn.describe("The action's `outcome_version`, as it was seen"),
});

/** Records an unknown outcome, or corrects what a person recorded before. */
export async function resolve(caller: Caller, actionId: string, body: unknown): Promise<ActionReply> {
  authorize(caller, "actions:resolve");
  const sent = readBody(body, BODIES.resolve);
  if (!sent.reason?.trim()) throw invalid("A resolution needs a reason: say how you know.");
  const basedOn = checked(OutcomeSeen, body).based_on;
  const subject = await subjectOf(caller, actionId);
  const { key } = subject;
  return rule(caller, (settings) => {
    const draft = laterDraft(caller, settings, subject, "action.resolved", sent, "person");
    return { key, command: () => ({ type: "resolve", key, draft, basedOn }) };
  });
}

/** The policy sees the input as it was kept. *Begin* judges the real one again. */
export async function reopen(caller: Caller, actionId: string): Promise<ActionReply> {
  authorize(caller, "actions:reopen");
  const { original, input, told } = await proposedInput(caller, actionId);
  const key = keysOf(caller.workspace).id(actionId);
  return rule(caller, (settings) => {
    const { envelope, detail } = original;
    const call = callOf(caller, settings, envelope, input, { event: envelope, detail }, told);
    return { key, command: () => ({ type: "reopen", key, call, by: authorOf(caller) }) };
  });
}
