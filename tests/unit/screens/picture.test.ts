import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { foldAction } from "@/lib/domain/fold";
import { MOST_ROWS } from "@/lib/domain/picture/folding";
import { neighbourOf } from "@/lib/domain/picture/layout";
import { pictureOf } from "@/lib/domain/picture/picture";
import { timelineOf } from "@/lib/domain/picture/timeline";
import { linesOf } from "@/lib/domain/picture/told";

const START = Date.UTC(2026, 6, 15, 9);
const USD_48 = { minor: 4800, currency: "USD" };

const proposed = { event_type: "action.proposed", tool: "pay", kind: "refund", amount: USD_48, input_hash: "h1" };
const asked = (approvers = 1) => ({ event_type: "policy.decided", decision: "approval_required", approvers });
const approved = (id = "ann") => ({ event_type: "approval.granted", source: "person", by: id, approver: { id } });
const denied = { event_type: "approval.denied", source: "person", by: "bob", approver: { id: "bob" } };
const refused = (code, input_hash = "h1") => ({ event_type: "tool.attempt.refused", code, input_hash });
const checked = (status, more = {}) => ({ event_type: "status.checked", status, ...more });
const confirmed = (external_reference, attempt_key) => ({
  event_type: "effect.confirmed",
  external_reference,
  attempt_key,
});
const tried = (attempt_key, result, external_reference = undefined, input_hash = "h1") => [
  { event_type: "tool.attempt.started", attempt_key, input_hash },
  { event_type: "tool.attempt.finished", attempt_key, result, external_reference },
];

/** Each list of events is one action. They are a second apart. */
function dossierOf(source, ...actions) {
  let seq = 0;
  const deeds = actions.map((facts, index) => {
    const events = facts.flat().map((fields) => {
      const at = new Date(START + 1000 * seq).toISOString();
      const envelope = { source, action_key: `k${index}`, seq: seq++, occurred_at: at, recorded_at: at, ...fields };
      return { envelope, detail: {} };
    });
    return { id: `a${index}`, events, action: foldAction(events.map(({ envelope }) => envelope)), consequence: null };
  });
  const names = new Map(Object.entries({ ann: "Ann Lee", bob: "Bob Ray" }));
  return { deeds, unlisted: [], notes: [], names, mentions: new Map(), corrections: new Map(), flags: new Map() };
}

const laneOf = (source, ...facts) => pictureOf(dossierOf(source, facts))[0];
const column = ({ steps }, name) => steps.filter((step) => step.column === name);
const linksTo = ({ links }, name) => links.filter((link) => link.column === name);
const DOUBLE = [
  proposed,
  approved(),
  tried("1", "timeout_unknown"),
  tried("2", "succeeded", "rf_2"),
  confirmed("rf_1", "1"),
];

describe("an action's picture", () => {
  test("of a double refund forks after one approval into two attempts and two refunds", () => {
    const lane = laneOf("reported", ...DOUBLE);
    expect(Object.values(lane.captions)).toEqual(["Intent", "1 approval", "2 attempts", "2 refunds · $96.00"]);
    expect(column(lane, "approval")).toMatchObject([{ seals: ["AL"], row: 0, span: 2 }]);
    expect(column(lane, "attempt")).toMatchObject([{ body: "dashed" }, { body: "box", alarm: "Blind retry" }]);
    expect(column(lane, "effect")).toMatchObject([
      { body: "solid", label: "$48.00", note: "rf_1", row: 0, alarm: undefined },
      { body: "solid", label: "$48.00", note: "rf_2", row: 1, alarm: "Duplicate" },
    ]);
    expect(linksTo(lane, "attempt").map(({ start, end }) => [start, end])).toEqual([
      [50, 25],
      [50, 75],
    ]);
  });

  test("joins two attempts to one refund when the destination answered the retry with the first", () => {
    const lane = laneOf("reported", proposed, tried("1", "succeeded", "rf_1"), tried("2", "succeeded", "rf_1"));
    const [effect, ...others] = column(lane, "effect");
    expect(others).toEqual([]);
    expect(linksTo(lane, "effect").map(({ to }) => to)).toEqual([effect.id, effect.id]);
  });

  test("dashes an unknown, and ends a refusal in a stop that leads nowhere", () => {
    const lane = laneOf(
      "gate",
      proposed,
      asked(),
      approved(),
      tried("1", "timeout_unknown"),
      refused("check_status_first"),
    );
    expect(column(lane, "attempt")).toMatchObject([{ body: "dashed" }, { glyph: "stop" }]);
    expect(linksTo(lane, "attempt").map(({ line }) => line)).toEqual(["solid", "stop"]);
    expect(column(lane, "effect")).toMatchObject([{ body: "dashed", label: "$48.00?" }]);
    expect(linksTo(lane, "effect")).toMatchObject([{ line: "dashed" }]);
  });

  test("gives a refund that a check found to the attempt that got no answer, and none to one that a check ruled out", () => {
    const found = laneOf(
      "reported",
      proposed,
      tried("1", "timeout_unknown"),
      checked("found", { external_reference: "rf" }),
    );
    expect(linksTo(found, "effect")).toMatchObject([{ mark: "check" }]);
    const retried = laneOf(
      "reported",
      proposed,
      tried("1", "timeout_unknown"),
      checked("not_found"),
      tried("2", "succeeded", "rf"),
    );
    expect(column(retried, "effect")).toMatchObject([{ body: "bare", label: "Nothing found" }, { body: "solid" }]);
  });

  test("breaks the link to the one attempt whose hash was not the approved one", () => {
    const lane = laneOf(
      "reported",
      proposed,
      approved(),
      tried("1", "not_accepted"),
      tried("2", "succeeded", "rf", "h2"),
    );
    expect(linksTo(lane, "attempt").map(({ line }) => line)).toEqual(["solid", "broken"]);
    expect(column(lane, "attempt")[1].particulars.map(({ value }) => value)).toEqual(["h1", "h2"]);
  });

  test("has an empty seal for each approver still needed, and does not call a stopped action approved", () => {
    const waiting = laneOf("gate", proposed, asked(3), approved());
    expect(column(waiting, "approval")).toMatchObject([{ label: "1 of 3 approvals", seals: ["AL", null, null] }]);
    const stopped = laneOf("gate", proposed, asked(), approved(), denied);
    expect(column(stopped, "approval")).toMatchObject([{ glyph: "stop", note: "by Bob Ray" }]);
    expect(stopped.captions.approval).toBe("Approval");
  });

  test("counts a loop, in the picture and in the story", () => {
    const dossier = dossierOf("gate", [proposed, asked(), denied, ...Array(50).fill(refused("denied"))]);
    const lanes = pictureOf(dossier);
    expect(column(lanes[0], "attempt")).toMatchObject([{ glyph: "stop", count: 50 }]);
    expect(
      linesOf(dossier, lanes)
        .map(({ text }) => text)
        .slice(3),
    ).toEqual([expect.stringContaining("50 times in a row")]);
  });

  test("leads the arrow keys to the nearest step", () => {
    const { steps } = laneOf("reported", ...DOUBLE);
    const walk = (...moves) => moves.reduce((step, move) => neighbourOf(steps, step, move), steps[0]);
    expect(walk("on", "on", "down", "on").note).toBe("rf_2");
    expect(walk("on", "on", "on", "down", "back").label).toBe("Attempt 2");
    expect([walk("back"), walk("up")]).toEqual([undefined, undefined]);
  });
});

test("the timeline has a mark for each refund, and the story says each thing once", () => {
  const dossier = dossierOf("reported", DOUBLE);
  const lanes = pictureOf(dossier);
  const diamonds = timelineOf(dossier, lanes, START).marks.filter(({ shape }) => shape === "diamond");
  expect(diamonds.map(({ step }) => step).sort()).toEqual(
    column(lanes[0], "effect")
      .map(({ id }) => id)
      .sort(),
  );
  expect(linesOf(dossier, lanes).flatMap(({ seqs }) => seqs)).toEqual([0, 1, 2, 3, 4, 5, 6]);
});

test("of 5,000 events, the action that went wrong is drawn first, and the drawing stays small", () => {
  const act = (_, n) => [proposed, approved(), tried("1", n === 900 ? "timeout_unknown" : "succeeded", `rf_${n}`)];
  const dossier = dossierOf("reported", ...Array.from({ length: 1250 }, act));
  const lanes = pictureOf(dossier, "a1249");
  expect(lanes.map(({ id }) => id)).toEqual(["a900", "a0", "a1", "a2", "a3", "a4", "a5", "a6", "a1249"]);
  const timeline = timelineOf(dossier, lanes, START);
  expect(timeline.marks.filter(({ mood }) => mood === "doubt")).toHaveLength(1);
  const effects = timeline.marks.filter(({ track }) => track === "effect");
  expect(effects.reduce((sum, { count }) => sum + count, 0)).toBe(1249);
  expect(JSON.stringify([lanes, timeline]).length).toBeLessThan(200_000);
});

describe("whatever happened to an action", () => {
  const attemptKey = fc.nat(9).map(String);
  const reference = fc.option(
    fc.nat(7).map((n) => `rf_${n}`),
    { nil: undefined },
  );
  const result = fc.constantFrom("succeeded", "succeeded", "timeout_unknown", "pending", "rejected", "not_accepted");
  const hash = fc.constantFrom("h1", "h1", "h1", "h2");
  const anything = fc.oneof(
    { arbitrary: fc.tuple(attemptKey, result, reference, hash).map((one) => tried(...one)), weight: 4 },
    fc.tuple(reference, fc.option(attemptKey, { nil: undefined })).map((one) => confirmed(...one)),
    fc
      .tuple(fc.constantFrom("found", "not_found", "unavailable"), reference)
      .map(([status, external_reference]) => checked(status, { external_reference })),
    reference.map((external_reference) => ({ event_type: "effect.reversed", external_reference })),
    fc.tuple(fc.constantFrom("denied", "too_early"), hash).map((one) => refused(...one)),
    fc.constantFrom(approved(), asked(2), denied, { event_type: "approval.expired" }),
  );
  const holds = (check) =>
    fc.assert(
      fc.property(
        fc.constantFrom("gate", "reported"),
        fc.array(anything, { maxLength: 14, size: "max" }),
        (source, facts) => {
          const dossier = dossierOf(source, [proposed, ...facts]);
          check(pictureOf(dossier)[0], dossier.deeds[0].action);
        },
      ),
      { seed: 17, numRuns: 300 },
    );

  test("every column has a step, no two share a cell, and links join neighbouring columns", () => {
    holds(({ steps, links, rows }) => {
      const cells = steps.flatMap(({ column, row, span }) =>
        Array.from({ length: span }, (_, n) => `${column} ${row + n}`),
      );
      expect(new Set(cells).size).toBe(cells.length);
      expect(new Set(steps.map(({ column }) => column)).size).toBe(4);
      expect(Math.max(...steps.map(({ row, span }) => row + span))).toBe(rows);
      expect(rows).toBeLessThanOrEqual(MOST_ROWS);
      const columnOf = (id) => steps.find((step) => step.id === id).column;
      for (const { from, to } of links)
        expect(["intent approval", "approval attempt", "attempt effect"]).toContain(
          `${columnOf(from)} ${columnOf(to)}`,
        );
    });
  });

  test("its solid steps add up to the effects that stand", () => {
    holds(({ steps }, { effects }) => {
      const solid = steps.filter(({ body }) => body === "solid");
      const standing = effects.filter((effect) => effect.standing).length;
      expect(solid.reduce((sum, { count = 1 }) => sum + count, 0)).toBe(standing);
      expect(solid.reduce((sum, { label }) => sum + Number(label.slice(1)), 0)).toBe(48 * standing);
    });
  });

  test("an unknown outcome is dashed, and a changed hash is a broken link", () => {
    holds((lane, { state, hashMismatch }) => {
      if (state === "unknown") expect(column(lane, "effect").map(({ body }) => body)).toContain("dashed");
      expect(lane.links.some(({ line }) => line === "broken")).toBe(hashMismatch);
    });
  });
});
