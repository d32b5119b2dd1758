import fc from "fast-check";
import { expect, test } from "vitest";
import { inWorkspace, withoutWorkspace, workspaceIn } from "@/lib/workspace-path";

test.each([
  ["/", "/w/shop"],
  ["/?range=7#top", "/w/shop?range=7#top"],
  ["/actions?state=denied", "/w/shop/actions?state=denied"],
  ["/waiting", "/w/shop/waiting"],
  ["/w/other/actions", "/w/other/actions"],
  ["/sign-in?next=%2F", "/sign-in?next=%2F"],
  ["/api/v1/openapi.json", "/api/v1/openapi.json"],
  ["#try", "#try"],
  ["?page=2", "?page=2"],
  ["//example.com/x", "//example.com/x"],
  ["https://example.com/x", "https://example.com/x"],
])("%s, in shop, is %s", (path, address) => {
  expect(inWorkspace("shop", path)).toBe(address);
});

test("an address gives back its workspace and its path, and is never given a second workspace", () => {
  const name = fc.stringMatching(/^[a-zA-Z0-9][\w-]{0,8}$/);
  const path = fc.stringMatching(/^\/(traces(\/[\w~%]{1,4}){0,2})?(\?q=[\w/]{0,3})?(#\w)?$/);
  const property = fc.property(name, name, path, (one, other, plain) => {
    const address = inWorkspace(one, plain);
    expect([workspaceIn(address), withoutWorkspace(address), inWorkspace(other, address)]).toEqual([
      one,
      plain,
      address,
    ]);
  });
  fc.assert(property, { seed: 1 });
});
