import type { KnownBlock } from "@slack/web-api";
import { aliasOf, type Key } from "@/lib/domain/envelope";
import type { InputField } from "@/lib/domain/input-fields";
import { formatMoney } from "@/lib/domain/money";
import { whyCapped } from "@/lib/domain/notifications/chat-cap";
import { CHAT_FIELDS, type OutboundField } from "@/lib/domain/notifications/destination";
import { minuteOf, oneLine } from "@/lib/domain/notifications/message";
import { caption, SECTION_LENGTH, sections } from "@/lib/domain/notifications/slack-blocks";
import { listed, plural, spaced, spelled } from "@/lib/domain/words";
import { links } from "@/lib/links";
import type { Caller } from "@/lib/server/platform/caller";
import { keysOf } from "@/lib/server/platform/keys";
import { pageUrl } from "@/lib/server/platform/page-url";
import type { Money } from "@/sdk/src/contract";
import { type Card, cardOf } from "../../approvals/card";
import type { Brief } from "../../approvals/inbox";

/** Slack refuses blocks from about 12,000 characters in all, and a dialog's metadata past 3,000. */
const ROOM = { blocks: 8000, seen: 2500, clippedLine: 280, clippedLines: 8 };

/** What was on show, as the gate is told with a decision. */
export interface Seen {
  input_hash: string;
  seen: string[];
  seen_limits: string[];
}

/** A request's card, as much of it as one destination may be shown. */
export interface ChatRequest {
  card: Card;
  url: string;
  /** What it is about, in one short line. */
  subject: string;
  blocks: KnownBlock[];
  seen: Seen;
  /** Why it can be decided only in Deedbook. */
  onlyThere?: string;
}

type Line = string | false | null | undefined;
type Part = { title?: string; lines: string[] };

const part = (title: string | undefined, lines: Line[]): Part => ({
  title,
  lines: lines.flatMap((line) => (line ? oneLine(spelled(line), Infinity) : [])),
});

/** As JSON, so that no value can pose as another field. Slack might decode an entity, so none is left whole. */
const exactly = (value: unknown): string => spelled(JSON.stringify(value)).replace(/&(?=#?\w+;)/g, "\\u0026");

const fieldLine = ({ name, value }: InputField): string =>
  `${/^[\w.-]+$/.test(name) ? name : exactly(name)}: ${exactly(value)}`;

/** With none of its words, since an erasure of that action would not find this message. */
const other = ({ amount, state, at }: Brief): string =>
  `${amount ? `${formatMoney(amount)}, ` : ""}${spaced(state)}, asked ${minuteOf(at)}`;

function warnings({ twins, denied, changes, holds, unstaffed, disputed }: Card): Line[] {
  const changed = changes?.map(({ name }) => name) ?? [];
  return [
    ...holds.pauses.map(
      ({ holds: what, denies }) =>
        `Paused: ${what}. ${denies ? "It cannot run until someone resumes." : "Approving lets this one run."}`,
    ),
    disputed && `The agent said ${formatMoney(disputed.said)}, but its input reads as ${formatMoney(disputed.read)}.`,
    ...twins.map((twin) => `This may be a duplicate of: ${other(twin)}. Approving lets both stand.`),
    ...denied.map((similar) => `Something similar was just denied: ${other(similar)}.`),
    changes && `This replaces an earlier request${changed.length > 0 ? `, and changes ${listed(changed)}` : ""}.`,
    unstaffed.length > 0 && `Nobody in ${listed(unstaffed)} can approve this. An admin must add an approver.`,
  ].map((line) => line && `⚠ ${line}`);
}

function limitLine({ id, sentence, decision, shadow }: Card["holds"]["totals"][number]): string {
  if (shadow || decision === "approved") return `${sentence} (${id})`;
  return `⚠ ${sentence} (${id}). ${decision === "denied" ? "No approval lifts this." : "Approving lifts this limit."}`;
}

function whoDecides({ action: { approvals }, approvedBy, groups }: Card): string {
  const given = approvedBy.length > 0 ? `Approved by ${listed(approvedBy)}. ` : "";
  const needs = plural(approvals.needed - approvals.given, given ? "more approver" : "approver");
  return `${given}Needs ${needs}${groups.length > 0 ? ` from ${listed(groups)}` : ""}.`;
}

function partsOf(card: Card, fields: readonly OutboundField[], withInput: boolean): Part[] {
  const { action } = card;
  const may = (field: OutboundField): boolean => fields.includes(field);
  const waits = action.state === "awaiting_approval";
  const unhashed = card.fields.flatMap(({ name, hashed }) => (hashed ? [] : name));
  const input = [
    `tool: ${exactly(card.tool)}`,
    ...card.fields.filter(({ hashed }) => hashed).map(fieldLine),
    ...(unhashed.length > 0 ? [`Outside the hash, and free to change: ${listed(unhashed.map(exactly))}`] : []),
  ];
  const amount =
    action.amount && `Amount${card.expectsAmount ? "" : ", as the agent says"}: ${formatMoney(action.amount)}`;
  const facts = [
    amount,
    card.agent && `Agent: ${card.agent}`,
    waits && whoDecides(card),
    waits && action.expires_at && `Decide by ${minuteOf(action.expires_at)}`,
    action.input_hash && `Hash: ${action.input_hash}`,
  ];
  const ids = [card.customer && `Customer: ${card.customer}`, card.onBehalfOf && `On behalf of: ${card.onBehalfOf}`];
  return [
    part(undefined, [may("consequence") && action.consequence]),
    part(waits ? "Why a person is asked" : "Reason", [
      may("reason") && action.reason,
      ...(waits && may("envelope") ? warnings(card) : []),
    ]),
    part("Where the totals stand", waits && may("envelope") ? card.holds.totals.map(limitLine) : []),
    { title: "Exactly what will run", lines: withInput ? input : [] },
    part("Other actions on the same target", waits && may("envelope") ? card.onTarget.map(other) : []),
    part("The request", [...(may("ids") ? ids : []), ...(may("envelope") ? facts : [])]),
  ];
}

const blocksOf = (parts: Part[]): KnownBlock[] =>
  parts.flatMap(({ title, lines }) => [...(title && lines.length > 0 ? [caption(title)] : []), ...sections(lines)]);

function shortened({ title, lines }: Part): Part {
  const kept = lines.slice(0, ROOM.clippedLines).map((line) => oneLine(line, ROOM.clippedLine));
  const left = lines.length - kept.length;
  return { title, lines: left > 0 ? [...kept, `And ${left} more.`] : kept };
}

const fits = (parts: Part[], seen: Seen): boolean =>
  parts.every(({ lines }) => lines.every((line) => line.length <= SECTION_LENGTH)) &&
  JSON.stringify(blocksOf(parts)).length <= ROOM.blocks &&
  JSON.stringify(seen).length <= ROOM.seen;

function whyNotShown({ fields: input }: Card, allowed: readonly OutboundField[]): string | undefined {
  if (!CHAT_FIELDS.every((field) => allowed.includes(field))) return "this channel is not sent all that it binds";
  if (input.length === 0) return "its input is no longer kept";
  // A secret is hidden from the card too. Anything else that is covered, an approver could uncover there.
  return input.some(({ hashed, covered }) => hashed && covered) ? "part of what will run is masked" : undefined;
}

export async function chatRequest(
  caller: Caller,
  key: Key,
  fields: readonly OutboundField[],
  cap: readonly Money[],
): Promise<ChatRequest> {
  const { workspace } = caller;
  const card = await cardOf(caller, aliasOf(key));
  if (!card) throw new Error("A message in Slack is about no gated action.");
  const { action } = card;
  const seen = {
    input_hash: action.input_hash ?? "",
    seen: card.twins.map(({ id }) => aliasOf(keysOf(workspace).id(id))),
    seen_limits: card.holds.lifts,
  };
  const whole = partsOf(card, fields, true);
  const onlyThere =
    whyNotShown(card, fields) ??
    whyCapped(cap, action.amount, card.expectsAmount) ??
    (card.disputed && whyCapped(cap, card.disputed.read, true)) ??
    (fits(whole, seen) ? undefined : "it is too long to show whole");
  const showsAll = !onlyThere && action.state === "awaiting_approval";
  const subject = (fields.includes("consequence") && action.consequence) || (fields.includes("envelope") && card.tool);
  return {
    card,
    url: pageUrl(workspace, links.approval(aliasOf(key))),
    subject: oneLine(subject || "A request", 140),
    blocks: blocksOf(showsAll ? whole : partsOf(card, fields, false).map(shortened)),
    seen,
    onlyThere: onlyThere && `Decide this in Deedbook: ${onlyThere}.`,
  };
}
