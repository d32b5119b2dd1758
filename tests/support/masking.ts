import { readFileSync } from "node:fs";
import { redact } from "@/sdk/src/redact";

// A label is `{class|value}`. The class `keep` marks what must stay readable.
const LABEL = /\{(\w+)\|([^}]+)\}/g;
const wordsIn = (text) => text.match(/[\p{L}\d]+/gu) ?? [];
const count = (words, word) => words.filter((other) => other === word).length;

/** A value is missed if any word or group of its digits can still be read. A card must be gone from evidence too. */
export function scoreMasking(half) {
  const score = { personal: 0, missed: [], harmless: 0, wronglyMasked: [] };
  for (const line of readFileSync(`tests/fixtures/masking/${half}.txt`, "utf8").trim().split("\n")) {
    const { shown, whole } = redact(line.replace(LABEL, "$2"), "text");
    const others = wordsIn(line.replace(LABEL, (_, kind, value) => (kind === "keep" ? value : " ")));
    for (const [, kind, value] of line.matchAll(LABEL)) {
      if (kind === "keep") {
        score.harmless++;
        if (!shown.includes(value)) score.wronglyMasked.push(shown);
        continue;
      }
      score.personal++;
      const readable = wordsIn((kind === "card" ? whole : shown).replace(/\[(?:masked|removed) \w+\]/g, " "));
      if (wordsIn(value).some((word) => count(readable, word) > count(others, word))) score.missed.push(shown);
    }
  }
  return score;
}
