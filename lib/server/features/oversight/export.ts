import { inBatches } from "@/lib/domain/collections";
import { FINDING_TITLES } from "@/lib/domain/finding-text";
import { ANSWERS, voteIn } from "@/lib/domain/oversight/request";
import { ANSWER_LABELS, askedWords, BYPASSES } from "@/lib/domain/oversight/words";
import { authorize, type Caller } from "@/lib/server/platform/caller";
import type { CsvColumns } from "@/lib/server/platform/csv";
import { Refusal } from "@/lib/server/platform/errors";
import { everyItem } from "@/lib/server/platform/paging";
import { LIMITS, type Money } from "@/sdk/src/contract";
import { listFindings } from "../findings/list";
import { describeActivity } from "../proof/activity";
import {
  attest,
  type Days,
  type Oversight,
  type Person,
  peopleOf,
  readOversight,
  settingsChanged,
  spanOfDays,
} from "./oversight";
import { listRequests } from "./requests";

/** One file holds it all, so that the checkpoint cannot be parted from what it is for. `section` tells the rows apart. */
interface Line {
  section: "period" | "total" | "person" | "request" | "round the gate" | "rules and access" | "checkpoint";
  time?: string | null;
  what: string;
  count?: number;
  outcome?: string;
  who?: string;
  waitedMs?: number;
  why?: string | null;
  amount?: Money | null;
  actionId?: string;
  event?: number;
}

export const OVERSIGHT_COLUMNS: CsvColumns<Line> = {
  section: (line) => line.section,
  time: (line) => line.time,
  what: (line) => line.what,
  count: (line) => line.count,
  outcome: (line) => line.outcome,
  who: (line) => line.who,
  waited_s: ({ waitedMs }) => (waitedMs === undefined ? undefined : waitedMs / 1000),
  why: (line) => line.why,
  amount: (line) => line.amount,
  currency: (line) => line.amount?.currency,
  action_id: (line) => line.actionId,
  event: (line) => line.event,
};

const inWords = ({ name, address }: Person, reported: boolean): string =>
  `${name}${address ? ` (${address})` : ""}${reported ? ", as the agent reported" : ""}`;

function* summaryLines({ changes, requests, answers, deciders, ungated }: Oversight): Generator<Line> {
  yield { section: "total", what: "Changes", count: changes };
  yield { section: "total", what: "Needed a person", count: requests };
  for (const answer of ANSWERS) yield { section: "total", what: ANSWER_LABELS[answer], count: answers[answer] };
  for (const { agent, version, count } of ungated) {
    yield { section: "total", what: "Ran without asking the gate", who: `${agent} ${version}`.trim(), count };
  }
  for (const decider of deciders) {
    const who = inWords(decider, decider.reported);
    for (const vote of ["approved", "denied", "edited", "withdrew"] as const)
      yield { section: "person", what: vote, who, count: decider[vote] };
    yield { section: "person", what: "median time to decide", who, waitedMs: decider.medianMs };
  }
}

async function* requestLines({ workspace }: Caller, days: Days): AsyncGenerator<Line> {
  const personOf = await peopleOf(workspace);
  async function readPage(cursor: string | undefined) {
    const page = await listRequests(workspace, spanOfDays(days), { cursor, limit: LIMITS.pageSize });
    const items = page.items.map(({ at, label, answer, askedFor, votes, amount, actionId }): Line => {
      const cast = votes.map(voteIn);
      const who = cast.map(({ vote, by, reported }) => `${vote}: ${inWords(personOf(by), reported)}`).join("; ");
      const decision = {
        outcome: ANSWER_LABELS[answer],
        who,
        waitedMs: cast.at(-1)?.waitedMs,
        why: askedWords(askedFor),
      };
      return { section: "request", time: at, what: label, ...decision, amount, actionId };
    });
    return { ...page, items };
  }
  yield* everyItem(({ cursor }) => readPage(cursor));
}

async function signed(caller: Caller) {
  const attested = await attest(caller);
  if (!attested.failure) return attested;
  throw new Refusal(
    409,
    "log_unverified",
    `The log is damaged, so it has no checkpoint to give. ${attested.failure.message}`,
  );
}

async function* linesOf(caller: Caller, oversight: Oversight): AsyncGenerator<Line> {
  const { workspace } = caller;
  const { from, to } = oversight;
  yield {
    section: "period",
    time: new Date().toISOString(),
    what: `${from} to ${to}, UTC, in the workspace ${workspace.name}`,
  };
  yield* summaryLines(oversight);
  yield* requestLines(caller, { from, to });
  const found = everyItem((paging) =>
    listFindings(caller, { from, to, kind: BYPASSES, status: ["open", "resolved"] }, paging),
  );
  for await (const { at, kind, status, action, amount } of found) {
    const { label: why, release: who, actionId } = action;
    yield {
      section: "round the gate",
      time: at,
      what: FINDING_TITLES[kind],
      outcome: status,
      who,
      why,
      amount,
      actionId,
    };
  }
  for (const [seqs] of inBatches(await settingsChanged(workspace, spanOfDays(oversight)), LIMITS.pageSize)) {
    for (const { at, what, who, why, seq } of await describeActivity(workspace, seqs)) {
      yield { section: "rules and access", time: at, what, who, why, event: seq };
    }
  }
  const { note, size, publicKey } = await signed(caller);
  yield { section: "checkpoint", what: note, count: size, who: publicKey };
}

/** The whole of a period, ending with a checkpoint that was signed after all of it was read. */
export async function exportOversight(caller: Caller, days: Days): Promise<AsyncIterable<Line>> {
  authorize(caller, "log:export");
  // A download cannot say why it broke off, so a damaged log is refused before it begins.
  await signed(caller);
  return linesOf(caller, await readOversight(caller, days));
}
