import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { HOUR_MS } from "@/lib/domain/durations";
import { targetNoun } from "@/lib/domain/named";
import { slotsOf } from "@/lib/domain/slots";
import { faultIn, ticketLink } from "@/lib/domain/ticket-link";
import { findZone } from "@/lib/domain/zones";

describe("a chart's slots", () => {
  const zones = ["UTC", "Europe/Berlin", "Asia/Kathmandu", "Australia/Lord_Howe", "America/Santiago"].map(findZone);

  test("cover any range exactly, in order, and are few", () => {
    const start = fc.integer({ min: Date.parse("2025-01-01"), max: Date.parse("2027-01-01") });
    const length = fc.integer({ min: 4, max: 13 }).chain((digits) => fc.integer({ min: 1, max: 10 ** digits }));
    const property = fc.property(start, length, fc.constantFrom(...zones), (from, ms, zone) => {
      const { edges } = slotsOf({ start: from, end: from + ms }, zone);
      expect([edges[0], edges.at(-1)]).toEqual([from, from + ms]);
      expect(edges.every((edge, place) => place === 0 || edge > edges[place - 1])).toBe(true);
      expect(edges.length).toBeLessThanOrEqual(103);
    });
    fc.assert(property, { seed: 17 });
  });

  test("are the reader's own days, one of which has 25 hours", () => {
    const span = { start: Date.parse("2026-09-01T10:00Z"), end: Date.parse("2026-11-01T00:00Z") };
    const { edges } = slotsOf(span, findZone("Europe/Berlin"));
    const place = edges.indexOf(Date.parse("2026-10-24T22:00Z"));
    expect(edges[1]).toBe(Date.parse("2026-09-01T22:00Z"));
    expect((edges[place + 1] - edges[place]) / HOUR_MS).toBe(25);
  });
});

describe("a link to a ticket", () => {
  test.each([
    ["https://help.example.com/t/{conversation_id}", "a/b?c#d é", "https://help.example.com/t/a%2Fb%3Fc%23d%20%C3%A9"],
    [
      "https://help.example.com/t/{number}?id={conversation_id}",
      "zd-2-4411",
      "https://help.example.com/t/4411?id=zd-2-4411",
    ],
    ["https://help.example.com/t/{conversation_id}", "{number}$&", "https://help.example.com/t/%7Bnumber%7D%24%26"],
    ["https://help.example.com/t/{number}", "no-number", undefined],
    ["https://help.example.com/t/{conversation_id}/view", "..", undefined],
    ["https://help.example.com/t/{conversation_id}", "~Xk3v9QpLw2mZr7Ta", undefined],
    ["javascript:alert({conversation_id})", "1", undefined],
  ])("%s with %s", (pattern, id, link) => expect(ticketLink(pattern, id)).toBe(link));

  test.each([
    ["javascript:alert(1)//https://a.example/{number}", "must begin with"],
    ["//help.example.com/{number}", "must begin with"],
    ["https://{conversation_id}.example.com/", "host in full"],
    ["https://help.example.com{conversation_id}", "host in full"],
    ["https://me:secret@help.example.com/{number}", "no user name"],
    ["https:///{conversation_id}", "host in full"],
    ["https://help.example.com/tickets", "Put {conversation_id}"],
    ["https://help.example.com/{id}", "{id} is not known"],
    ["https://help.example.com/{number}}", "no partner"],
    ["https://help.example.com/ {number}", "spaces"],
  ])("cannot be %s", (pattern, why) => expect(faultIn(pattern)).toContain(why));

  test("stays on its host, and gives the id back whole, whatever the id", () => {
    const property = fc.property(fc.string({ unit: "grapheme", minLength: 3 }), (id) => {
      const url = new URL(ticketLink("https://help.example.com/t/{conversation_id}", id));
      expect([url.origin, url.search, url.hash]).toEqual(["https://help.example.com", "", ""]);
      expect(url.pathname.split("/").map(decodeURIComponent)).toEqual(["", "t", id]);
    });
    fc.assert(property, { seed: 17 });
  });
});

test.each([
  ["order_id", "Order"],
  ["bookingReference", "Booking"],
  ["to", "Recipient"],
  ["id", "Target"],
  [undefined, "Target"],
])("a target in the field %s is called %s", (field, noun) => expect(targetNoun(field)).toBe(noun));
