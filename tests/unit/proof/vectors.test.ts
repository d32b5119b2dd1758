import { generateKeyPairSync } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { canonicalJson } from "@/lib/log/canonical";
import { openCheckpoint, signCheckpoint } from "@/lib/log/checkpoint";
import { Frontier, leafHash } from "@/lib/log/merkle";
import { parseNoteKey, signerOf } from "@/lib/log/note";
import { provesConsistency, provesInclusion } from "@/lib/log/proofs";

const DATA = "../shared/data";
const read = (path) => readFileSync(`${DATA}/${path}`, "utf8");
const bytes = (base64) => Buffer.from(base64, "base64");

describe.runIf(existsSync(DATA))("the public vectors", () => {
  test("RFC 8785", () => {
    const names = readdirSync(`${DATA}/jcs/input`);
    expect(names).toHaveLength(6);
    for (const name of names)
      expect(canonicalJson(JSON.parse(read(`jcs/input/${name}`)))).toBe(read(`jcs/output/${name}`));
  });

  test("RFC 6962 roots", () => {
    const { leafInputsHex, rootHashesHexBySize } = JSON.parse(read("merkle/roots.json"));
    const tree = new Frontier();
    const roots = [tree.root()];
    for (const hex of leafInputsHex) {
      tree.append(leafHash(Buffer.from(hex, "hex").toString()));
      roots.push(tree.root());
    }
    expect(roots.map((root) => root.toString("hex"))).toEqual(rootHashesHexBySize);
  });

  test("RFC 6962 inclusion proofs, good and bad", () => {
    const cases = JSON.parse(read("merkle/inclusion.json"));
    expect(cases).toHaveLength(98);
    for (const { name, leafIdx, treeSize, root, leafHash, proof, wantErr } of cases) {
      const tree = { size: treeSize, root: bytes(root) };
      expect(provesInclusion(tree, leafIdx, bytes(leafHash), (proof ?? []).map(bytes)), name).toBe(!wantErr);
    }
  });

  test("RFC 6962 consistency proofs, good and bad", () => {
    const cases = JSON.parse(read("merkle/consistency.json"));
    expect(cases).toHaveLength(98);
    for (const { name, size1, size2, root1, root2, proof, wantErr } of cases) {
      const [old, tree] = [
        { size: size1, root: bytes(root1) },
        { size: size2, root: bytes(root2) },
      ];
      expect(provesConsistency(old, tree, (proof ?? []).map(bytes)), name).toBe(!wantErr);
    }
  });
});

describe("canonical JSON", () => {
  test("sorts names by code unit, skips undefined members, and writes numbers as ECMAScript does", () => {
    const value = { 2: -0, 10: 1e21, "😀": [null, "\n\u007f"], "\ufb33": true, gone: undefined };
    expect(canonicalJson(value)).toBe('{"10":1e+21,"2":0,"😀":[null,"\\n\u007f"],"\ufb33":true}');
  });

  test.each([Number.NaN, Number.POSITIVE_INFINITY, "\ud800", { "\udc00": 1 }, 1n])("refuses %s", (value) => {
    expect(() => canonicalJson(value)).toThrow("no canonical form");
  });

  test("keeps the value, and is its own canonical form", () => {
    const property = fc.property(fc.jsonValue({ stringUnit: "binary" }), (value) => {
      const text = canonicalJson(value);
      expect(JSON.parse(text)).toEqual(JSON.parse(JSON.stringify(value)));
      expect(canonicalJson(JSON.parse(text))).toBe(text);
    });
    fc.assert(property, { seed: 6 });
  });
});

describe("checkpoints", () => {
  // From transparency-dev/tessera, testdata/log/checkpoint.3 (Apache-2.0).
  const KEY = "example.com/log/testdata+33d7b496+AeHTu4Q3hEIMHNqc6fASMsq3rKNx280NI+oO5xCFkkSx";
  const NOTE = `example.com/log/testdata
3
Wqx3HImawpLnS/Gv4ubjAvi1WIOy0b8Ze0amvqbavKk=

— example.com/log/testdata M9e0lvAQRtH832pk2RTbeSeZMkp4FZSdJYFBUjO5SKxuRbywPUF3cx+HUrb50kjd3rUWW/fj53Wj1dwcwh9bGQnqVAg=
`;
  const newSigner = () => signerOf("deedbook", generateKeyPairSync("ed25519").privateKey);

  test("another implementation's checkpoint opens, and has the root of its leaves", () => {
    const tree = new Frontier();
    for (const leaf of ["one", "two", "three"]) tree.append(leafHash(leaf));
    expect(openCheckpoint(NOTE, [parseNoteKey(KEY)])).toMatchObject({
      origin: "example.com/log/testdata",
      size: 3,
      root: tree.root(),
    });
  });

  test("it does not open once changed, or with another key", () => {
    for (const changed of [
      NOTE.replace("\n3\n", "\n2\n"),
      NOTE.replace("RtH8", "RtH9"),
      NOTE.trim(),
      NOTE.split("—")[0],
    ]) {
      expect(openCheckpoint(changed, [parseNoteKey(KEY)])).toBeUndefined();
    }
    expect(openCheckpoint(NOTE, [newSigner()])).toBeUndefined();
  });

  test("a key whose id or length is wrong is no key", () => {
    for (const text of [KEY.replace("33d7", "33d8"), KEY.slice(0, -4), KEY.replace("+Ae", "+Be"), ""])
      expect(parseNoteKey(text)).toBeUndefined();
  });

  test("any one of several signers is enough", () => {
    const signers = [newSigner(), newSigner()];
    const { note } = signCheckpoint("log", { size: 1, root: leafHash("a") }, signers);
    for (const { text } of signers) expect(openCheckpoint(note, [parseNoteKey(text)])?.size).toBe(1);
  });
});
