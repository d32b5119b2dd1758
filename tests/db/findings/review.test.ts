import { expect, test } from "vitest";
import { propose } from "@/lib/server/core/gate";
import { recordEvents } from "@/lib/server/core/record/record";
import { applyCatalogue } from "@/lib/server/features/catalogue";
import { loadTrace } from "@/lib/server/features/reads/trace";
import { reviewQueue } from "@/lib/server/features/review/queue";
import { countVerdicts, listReviews, NO_VERDICT, reviewTrace, verdictOn } from "@/lib/server/features/review/verdicts";
import { rebuild } from "@/lib/server/runtime/rebuild";
import { call } from "../../support/findings";
import { openTestInstall } from "../../support/install";
import { newWorkspace } from "../../support/people";

await openTestInstall();

const sampleAt = (team, sample_rate) =>
  applyCatalogue(team.operator, {
    tools: [
      { tool: "orders", kind: "read", review_mode: "sample", sample_rate },
      { tool: "mail", kind: "email", review_mode: "pre_approval" },
    ],
  });

const read = (id, trace_id = undefined) => call(id, "orders.get", { id }, { trace_id });
const queued = async (team) => (await reviewQueue(team.operator)).map(({ traceId }) => traceId).sort();

test("the queue holds each normal trace once, and none with a finding or an open request", async () => {
  const team = await newWorkspace();
  await sampleAt(team, 1);
  const unapproved = call("d", "mail.send", {}, { trace_id: "harmed" });
  await recordEvents(team.operator, [
    read("a", "normal"),
    read("b", "normal"),
    read("c", "harmed"),
    unapproved,
    read("alone"),
  ]);
  await recordEvents(team.operator, [read("e", "waiting")]);
  await propose(await team.key(), { tool: "mail", input: { to: "someone" }, trace_id: "waiting" });
  expect(await queued(team)).toEqual(["alone", "normal"]);
  await sampleAt(team, 0);
  expect(await queued(team)).toEqual([]);
});

test("the share is stable, and a higher rate only adds to it", async () => {
  const team = await newWorkspace();
  await sampleAt(team, 0.4);
  const reads = Array.from({ length: 49 }, (_, index) => read(`a${index}`, `t${index}`));
  await recordEvents(team.operator, reads);
  const first = await queued(team);
  // Keys are random per install. The chance of a count outside these bounds is below one in a billion.
  expect(first.length).toBeGreaterThan(0);
  expect(first.length).toBeLessThan(42);
  await rebuild(team.operator);
  expect(await queued(team)).toEqual(first);
  await sampleAt(team, 0.8);
  expect(await queued(team)).toEqual(expect.arrayContaining(first));
});

test("a verdict takes a trace off the queue, can be changed, and outlives a rebuild", async () => {
  const team = await newWorkspace();
  await sampleAt(team, 1);
  await recordEvents(team.operator, [read("a", "one"), read("b", "one"), read("c", "two")]);
  const sam = await team.person("support", { name: "Sam" });
  await reviewTrace(sam, "a", "fine");
  await reviewTrace(sam, "b", "wrong", "It read the wrong order.");
  await rebuild(team.operator);
  expect([await queued(team), await countVerdicts(sam)]).toEqual([["two"], { wrong: 1 }]);
  expect((await listReviews(sam, "wrong")).items).toMatchObject([
    { reviewer: "Sam", note: "It read the wrong order." },
  ]);

  await expect(reviewTrace(await team.person("finance"), "c", "fine")).rejects.toMatchObject({ status: 403 });
  await expect(reviewTrace((await newWorkspace()).operator, "c", "fine")).rejects.toMatchObject({ status: 404 });
});

test("a second reviewer is told of the first one's verdict, and replaces it only having seen it", async () => {
  const team = await newWorkspace();
  await recordEvents(team.operator, [read("a", "t"), read("b", "t")]);
  const [first, second] = [await team.person("support"), await team.person("support")];
  const current = async () => verdictOn(second, (await loadTrace(second, "t")).key);

  await reviewTrace(first, "a", "wrong", "Wrong order", NO_VERDICT);
  await expect(reviewTrace(second, "b", "fine", undefined, NO_VERDICT)).rejects.toMatchObject({
    message: "This trace has just been called wrong: “Wrong order”.",
    extra: { changed_by: first.id },
  });
  const seen = await current();
  expect(seen).toMatchObject({ verdict: "wrong", note: "Wrong order" });
  await reviewTrace(second, "b", "fine", "It was the right order", `${seen.seq}`);
  expect(await current()).toMatchObject({ verdict: "fine", reviewerId: second.id });
});
