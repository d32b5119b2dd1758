import { createElement as element } from "react";
import { renderToReadableStream } from "react-dom/server";
import { expect, test } from "vitest";
import { briefly, Once } from "@/components/ui/once";

test("a page is sent without a sum that takes long, which then follows it", async () => {
  let finish = (_count: number) => {};
  const sum = new Promise((resolve) => {
    finish = resolve;
  });
  await briefly(sum);
  const part = element(Once, { of: sum, meanwhile: "Summing" }, (count) => `${count} changes`);
  const stream = await renderToReadableStream(element("main", null, element("h1", null, "Title"), part));
  const chunks = stream.pipeThrough(new TextDecoderStream()).values();

  const { value: first } = await chunks.next();
  expect(first).toMatch(/Title.*Summing/);
  finish(42);
  let rest = "";
  for await (const chunk of chunks) rest += chunk;
  expect(rest).toContain("42 changes");
});

test("a sum that fails at once fails the page", async () => {
  await expect(briefly(Promise.reject(new Error("No such incident")))).rejects.toThrow("No such incident");
});
