import type { Json } from "@/sdk/src/contract";
import { isRead } from "../action";
import { ofType } from "../envelope";
import { accountOf } from "../story/account";
import { type ActionLine, lineOf } from "../story/line";
import { urgencyOf } from "../story/outcome";
import { thingOf } from "../story/phrases";
import { changesIn, type Deed, type Dossier, firstSaid, ownEvents } from "../story/record";
import type { Step } from "../story/steps";
import { backgroundText, foremost, recordedBy } from "../story/story";
import { sumInWords } from "../took-effect";
import { capitalize, clipped, formatCount, plural, toolName } from "../words";
import { sentIn, unsent } from "./attempts";
import { effectNoun, withOutcomes } from "./effects";
import { type Column, type Figure, type Particular, particulars, type Sentence, SOLID } from "./figure";
import { fitted } from "./folding";
import { type Layout, type Placed, placeSteps } from "./layout";
import { permissionFigure } from "./permission";
import { toldSteps } from "./told";

export interface PictureStep extends Placed {
  /** What its events say: the first and the last, if there are many. */
  sentences: Sentence[];
  leftOut: number;
}

/** One action, as linked steps. */
export interface Lane extends ActionLine, Layout<PictureStep> {
  /** Its place among the actions that are drawn, in the order in which they happened, from 1. */
  number: number;
  /** What stands over each column, such as "2 attempts". */
  captions: Record<Column, string>;
  /** The event whose payload was too large to load. */
  largeSeq?: number;
}

const MOST_LANES = 8;
const MOST_IN_ORDER = 3;
const MOST_SENTENCES = 8;
const MOST_FIELDS = 30;

function inputOf(input: Json | undefined): Particular[] {
  if (input === undefined) return [];
  const isRecord = input && typeof input === "object" && !Array.isArray(input);
  const fields = isRecord ? Object.entries(input) : [["input", input] as const];
  return fields.slice(0, MOST_FIELDS).map(([name, value]) => ({
    label: clipped(name, 100),
    value: clipped(typeof value === "string" && value ? value : JSON.stringify(value), 400),
    as: "field",
  }));
}

function intentFigure(deed: Deed, dossier: Dossier): Figure {
  const { id, action, events } = deed;
  const { agent } = action;
  const recorder = recordedBy(deed, dossier);
  const summary = firstSaid(events, "input_summary");
  const hasKind = action.kind !== undefined && !isRead(action);
  return {
    id: `intent-${action.firstSeq}`,
    glyph: "intent",
    body: "box",
    mood: "plain",
    label: clipped(hasKind ? capitalize(thingOf(action)) : toolName(action), 80),
    note: recorder ? "Recorded by staff" : [agent?.id, agent?.version].filter(Boolean).join(" ") || undefined,
    seqs: events.filter(ofType("action.proposed", "action.classified")).map(({ envelope }) => envelope.seq),
    says: recorder ? [recorder] : backgroundText(deed, dossier),
    particulars: [
      ...inputOf(firstSaid(ownEvents(deed), "input")),
      ...particulars(
        ["Tool", action.tool && toolName(action)],
        ["The agent's summary", summary && clipped(summary, 400)],
        ["Model", agent?.model],
        ["Prompt version", agent?.prompt_version],
        ["Action", id, "id"],
        ["Run", firstSaid(events, "run_id"), "id"],
        ["Job", firstSaid(events.filter(ofType("action.proposed")), "job_id"), "id"],
        ["Payload hash", action.inputHash, "id"],
      ),
    ],
  };
}

const pluralOf = (noun: string): string =>
  /(s|x|ch|sh)$/.test(noun) ? `${noun}es` : `${noun.replace(/([^aeiou])y$/, "$1ie")}s`;

function captionsOf(deed: Deed, dossier: Dossier): Lane["captions"] {
  const { attempts, refusals, permission } = deed.action;
  const { times, totals, corrected } = accountOf(deed, dossier);
  const noun = effectNoun(deed.action);
  const back = corrected && (corrected.totals.length > 0 ? `${sumInWords(corrected.totals)} taken back` : "corrected");
  const effects = [plural(times, noun, pluralOf(noun)), times > 1 && totals.length > 0 && sumInWords(totals), back];
  const tried = [
    attempts.length > 0 && plural(attempts.length, "attempt"),
    refusals > 0 && `${formatCount(refusals)} refused`,
  ];
  const parts = (all: (string | false | undefined)[]): string => all.filter(Boolean).join(" · ");
  const approvals = permission.status === "approved" ? permission.approvals.length : 0;
  return {
    intent: "Intent",
    approval: approvals > 0 ? plural(approvals, "approval") : "Approval",
    attempt: parts(tried) || "Attempts",
    effect: times > 0 ? parts(effects) : "Effects",
  };
}

function withSentences(step: Placed, told: Step[]): PictureStep {
  const seqs = new Set(step.seqs);
  const all = told.filter((one) => one.seqs.some((seq) => seqs.has(seq)));
  const half = MOST_SENTENCES / 2;
  const kept = all.length > MOST_SENTENCES ? [...all.slice(0, half), ...all.slice(-half)] : all;
  const sentences = kept.map(({ text, at, source, seqs, see }) => ({ text, at, source, seqs, see }));
  return { ...step, seqs: sentences.flatMap((one) => one.seqs), sentences, leftOut: all.length - kept.length };
}

function laneOf(deed: Deed, dossier: Dossier, number: number): Lane {
  const sent = sentIn(deed, dossier);
  const branches = fitted(withOutcomes(deed, dossier, sent.length > 0 ? sent : [unsent(deed, dossier)]));
  const layout = placeSteps(
    intentFigure(deed, dossier),
    { figure: permissionFigure(deed, dossier), tie: SOLID },
    branches,
  );
  const told = toldSteps(deed, dossier);
  return {
    ...lineOf(deed, dossier),
    ...layout,
    number,
    steps: layout.steps.map((step) => withSentences(step, told)),
    captions: captionsOf(deed, dossier),
    largeSeq: deed.events.find(({ leftOutBytes }) => leftOutBytes !== undefined)?.envelope.seq,
  };
}

/**
 * The actions that matter most, drawn. `focusId` names one that is drawn even if it is a read, or one of very many.
 * Among more than fit on a screen, those that went wrong come first.
 */
export function pictureOf(dossier: Dossier, focusId?: string): Lane[] {
  const changes = changesIn(dossier);
  const chosen = new Set(foremost(changes.length > 0 ? changes : dossier.deeds, dossier, MOST_LANES));
  const drawn = dossier.deeds.filter((deed) => chosen.has(deed) || deed.id === focusId);
  const urgency = (deed: Deed): number => (drawn.length > MOST_IN_ORDER ? urgencyOf(deed, dossier) : 0);
  return drawn
    .toSorted((a, b) => urgency(b) - urgency(a))
    .map((deed) => laneOf(deed, dossier, drawn.indexOf(deed) + 1));
}
