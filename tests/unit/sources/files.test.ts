import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { batchesOf } from "@/lib/sources/files/batches";
import { RecordReader } from "@/lib/sources/files/records";
import { Splitter } from "@/lib/sources/files/splitter";
import { genAiTool, request, span, spanId } from "../../support/spans";

const SEEDED = { seed: 7, numRuns: 300 };

function read(file, { chunk = 4096, limits = undefined } = {}) {
  const [bytes, splitter, reader] = [Buffer.from(file), new Splitter(limits), new RecordReader()];
  const pieces = [];
  for (let at = 0; at < bytes.length; at += chunk) pieces.push(...splitter.push(bytes.subarray(at, at + chunk)));
  return [...pieces, ...splitter.end()].flatMap((piece) => reader.read(piece));
}

const event = (id, text = "hello") => ({ event_type: "message.recorded", event_id: id, text });
const line = (id) => JSON.stringify(event(id));
const outline = (items) => items.map((item) => `${item.position.line}:${item.event?.event_id ?? item.problem.code}`);

const SMALL = { openBytes: 400, recordBytes: 1024 * 1024 };

describe("however a file is saved", () => {
  const layouts = [
    (events) => events.map((one) => JSON.stringify(one)).join("\n"),
    (events) => `\n\n${events.map((one) => `  ${JSON.stringify(one)} \n\n`).join("")}`,
    (events) => events.map((one) => JSON.stringify(one, null, 2)).join("\n"),
    (events) => JSON.stringify(events),
    (events) => JSON.stringify(events, null, 2).replace(/^ +/gm, ""),
    (events) => JSON.stringify({ events }),
    (events) => JSON.stringify({ exported: { by: "x" }, events, count: [events.length] }, null, "\t"),
  ];

  test("it gives the same events, wherever its chunks end", () => {
    const texts = fc.array(fc.string({ unit: fc.constantFrom(...'"\\{}[],:\n é😀a') }), { maxLength: 20 });
    const saved = [
      texts,
      fc.constantFrom(...layouts),
      fc.constantFrom("\n", "\r\n", "\r"),
      fc.constantFrom("", "\uFEFF"),
    ];
    const property = fc.property(...saved, fc.integer({ min: 1, max: 90 }), (said, layout, lineEnd, mark, chunk) => {
      const events = said.map((text, index) => event(`e${index}`, text));
      const items = read(mark + layout(events).replaceAll("\n", lineEnd), { chunk, limits: SMALL });
      expect(items.map((item) => item.event)).toEqual(events);
      expect(items.map((item) => item.position.index)).toEqual(events.map((_, index) => index));
    });
    fc.assert(property, SEEDED);
  });

  test.each(["\n", "\r\n", "\r"])("lines are counted with %j", (end) => {
    expect(outline(read([line("a"), "", "oops", line("b")].join(end)))).toEqual(["1:a", "3:unreadable", "4:b"]);
  });

  test("a gzipped file is read, and one that is cut short says so", async () => {
    const items = async (bytes) =>
      (await Readable.from(batchesOf("a.jsonl.gz", Readable.from([bytes]))).toArray()).flat();
    const zipped = gzipSync(`${line("a")}\n${line("b")}\n`);
    expect(outline(await items(zipped))).toEqual(["1:a", "2:b"]);
    expect((await items(zipped.subarray(0, -6))).at(-1).problem.message).toMatch(/not a whole gzip file/);
  });
});

describe("a bad record", () => {
  test("cut at any character, costs no other line", () => {
    const whole = JSON.stringify({ ...event("cut"), input: { list: [1, { deep: 'a\\"b' }] } });
    for (let length = 1; length < whole.length; length++) {
      const cut = whole.slice(0, length);
      expect(outline(read([cut, line("a"), cut, line("b"), line("c"), cut].join("\n"))), cut).toEqual([
        "1:unreadable",
        "2:a",
        "3:unreadable",
        "4:b",
        "5:c",
        "6:unreadable",
      ]);
    }
  });

  test("names its cause and never quotes its content", () => {
    const file = Buffer.concat([
      Buffer.from('{"password": hunter2}\n{"name":"x"}\n[7]\n'),
      Buffer.from(`${line("é")}\n`, "latin1"),
    ]);
    const messages = read(file).map((item) => item.problem.message);
    expect(messages).toEqual(
      [/not valid JSON/, /not an event/, /must be a JSON object/, /not UTF-8/].map((cause) =>
        expect.stringMatching(cause),
      ),
    );
    expect(messages.join()).not.toContain("hunter2");
  });

  test("past the size limit is skipped", () => {
    const items = read([line("a"), JSON.stringify(event("big", "x".repeat(2 ** 21))), line("b")].join("\n"), {
      limits: SMALL,
    });
    expect(outline(items)).toEqual(["1:a", "2:unreadable", "3:b"]);
    expect(items[1].problem.message).toMatch(/limit of 1 MB/);
  });

  test("at the end of a list that is never closed is reported", () => {
    expect(outline(read(`[${line("a")},\n${line("b")},`))).toEqual(["1:a", "2:b", "2:unreadable"]);
  });
});

test("one export request larger than any record may be is read span by span", () => {
  const spans = Array.from({ length: 200 }, (_, index) => span(index + 1, genAiTool("get_order")));
  const file = JSON.stringify({ trace: request(...spans) });
  const items = read(`${file}\n${file}`, { chunk: 500, limits: { openBytes: 1000, recordBytes: 5000 } });
  expect(items.map((item) => item.span.spanId)).toEqual(
    [...spans, ...spans].map((_, index) => spanId((index % 200) + 1)),
  );
});

test("an event keeps its own lists, and its large integers", () => {
  const file = `{"event_type":"action.proposed","event_id":"a","data":[{"n":9007199254740993}],"pad":"${"x".repeat(900)}"}`;
  expect(read(file, { chunk: 50, limits: SMALL }).map((item) => item.event.data)).toEqual([
    [{ n: "9007199254740993" }],
  ]);
});

test("events with neither id nor time get ids that differ within a file and repeat between imports", () => {
  const file = '{"event_type":"tool.attempt.started","action_id":"a"}\n'.repeat(2);
  const ids = read(file).map((item) => item.event.event_id);
  expect(new Set(ids).size).toBe(2);
  expect(read(file.replaceAll("\n", "\r\n\r\n")).map((item) => item.event.event_id)).toEqual(ids);
});
