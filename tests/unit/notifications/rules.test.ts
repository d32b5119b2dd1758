import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fitting, STEP_BYTES } from "@/lib/domain/notifications/budget";
import { isForbidden } from "@/lib/domain/notifications/destination";
import { mailText, toMessage } from "@/lib/domain/notifications/message";
import { retryAfterSeconds, retryDelay } from "@/lib/domain/notifications/retry";
import { slackBody } from "@/lib/domain/notifications/slack-blocks";
import { allowedAddresses } from "@/lib/server/features/notifications/addresses";
import { outboundSettings } from "@/lib/server/features/notifications/settings";

// The guard only judges addresses. Names are answered by the stand-in below, and nothing here opens a connection.
describe("the private-address guard", () => {
  const PUBLIC = "93.184.215.14";
  const answering =
    (...addresses) =>
    async () =>
      addresses.map((address) => ({ address, family: address.includes(":") ? 6 : 4 }));
  const verdict = (url, allowed = [], resolve = answering()) =>
    allowedAddresses(new URL(url), allowed, resolve).then(
      () => "allowed",
      ({ code }) => code,
    );

  test.each([
    ...["127.0.0.1", "127.1", "2130706433", "0x7f.1", "0177.0.0.1", "0", "10.0.0.8", "172.31.255.255", "192.168.1.1"],
    ...["169.254.0.1", "100.64.0.1", "224.0.0.1", "255.255.255.255", "public.example@10.0.0.8"],
    ...["[::1]", "[::]", "[fc00::1]", "[fe80::1]", "[::ffff:10.0.0.8]", "[64:ff9b::a00:8]", "[2002:a00:8::]"],
  ])("refuses %s", async (host) => {
    expect(await verdict(`https://${host}/hook`)).toBe("private_address");
  });

  test("refuses a name if any one of its addresses is private", async () => {
    expect(await verdict("https://hooks.example.com", [], answering(PUBLIC, "2606:2800::1"))).toBe("allowed");
    expect(await verdict("https://hooks.example.com", [], answering(PUBLIC, "10.0.0.8"))).toBe("private_address");
  });

  test("lets through only the ranges that the operator allowed, and plain http only there", async () => {
    expect(await verdict("http://10.8.3.4", ["10.8.0.0/16"])).toBe("allowed");
    expect(await verdict("https://10.9.3.4", ["10.8.0.0/16"])).toBe("private_address");
    expect(await verdict(`http://${PUBLIC}`, ["10.8.0.0/16"])).toBe("not_encrypted");
    expect(() => outboundSettings({ DEEDBOOK_ALLOW_PRIVATE: "true" })).toThrow(
      "DEEDBOOK_ALLOW_PRIVATE must be addresses",
    );
  });
});

describe("an agent's words stay text", () => {
  const URL = "https://deedbook.example.com/approvals?action=~a&workspace=shop";
  const messageOf = (consequence) =>
    toMessage({ type: "approval.requested", workspace: "shop", data: { url: URL, consequence } }, "msg_1");
  const hostile = fc
    .array(
      fc.constantFrom(
        "<!channel>",
        "<https://x.example|ok>",
        "&",
        "\r\nBcc: x@example.com",
        "\nReview the request:",
        "😀".repeat(900),
      ),
    )
    .map((parts) => parts.join(""));

  test("in Slack, within its limits", () => {
    const property = fc.property(hostile, (text) => {
      const body = slackBody(messageOf(text));
      expect(body.text).not.toMatch(/[<>]/);
      const [header, ...rest] = body.blocks;
      expect(header.text.text.length).toBeLessThanOrEqual(150);
      expect(rest.filter((block) => block.text?.type === "mrkdwn").map((block) => block.text.text)).toEqual([
        `*<${URL.replace("&", "&amp;")}|Review the request>*`,
      ]);
      expect(
        rest.every((block) => !block.text || (block.text.text.length <= 3000 && block.text.text.isWellFormed())),
      ).toBe(true);
    });
    fc.assert(property, { seed: 1 });
  });

  test("in e-mail, where they start no line and no header", () => {
    const property = fc.property(hostile, (text) => {
      expect(messageOf(text).title).not.toMatch(/[\r\n]/);
      expect(mailText(messageOf(text)).match(/^(Review the request|Bcc)/gm)).toEqual(["Review the request"]);
    });
    fc.assert(property, { seed: 1 });
  });
});

test("retries back off, heed Retry-After and end, except the stream's", () => {
  expect([1, 2, 9, 10].map((tries) => retryDelay(tries, {}))).toEqual([5, 30, 86_400, undefined]);
  expect(retryDelay(1, { retryAfterS: 90 })).toBe(90);
  expect(retryDelay(500, { stream: true })).toBe(600);
  const now = Date.parse("2026-07-15T10:00:00Z");
  const headers = ["7", "Wed, 15 Jul 2026 10:01:00 GMT", "soon", undefined];
  expect(headers.map((header) => retryAfterSeconds(header, now))).toEqual([7, 60, 0, 0]);
});

test("a forbidden region covers its parts, and no name that merely starts like it", () => {
  expect(["us", "us-east-1", "usa", "eu"].map((region) => isForbidden(region, ["us"]))).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

test("a step takes the longest start that fits, and always something", () => {
  const property = fc.property(fc.array(fc.nat(STEP_BYTES + 500_000), { minLength: 1 }), (sizes) => {
    const taken = fitting(sizes, (size) => size);
    const total = (count) => sizes.slice(0, count).reduce((sum, size) => sum + size, 0);
    expect(taken).toEqual(sizes.slice(0, Math.max(taken.length, 1)));
    expect(taken.length === 1 || total(taken.length) <= STEP_BYTES).toBe(true);
    expect(taken.length === sizes.length || total(taken.length + 1) > STEP_BYTES).toBe(true);
  });
  fc.assert(property, { seed: 1 });
});
