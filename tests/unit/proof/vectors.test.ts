import { generateKeyPairSync } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { canonicalJson } from "@/lib/log/canonical";
import { openCheckpoint, signCheckpoint } from "@/lib/log/checkpoint";
import { Frontier, leafHash } from "@/lib/log/merkle";
import { parseNoteKey, signerOf } from "@/lib/log/note";
import { consistencySpans, inclusionSpans, provesConsistency, provesInclusion } from "@/lib/log/proofs";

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

describe("the examples of RFC 8785", () => {
  test("values (3.2.2)", () => {
    const input = String.raw`{
      "numbers": [333333333.33333329, 1E30, 4.50, 2e-3, 0.000000000000000000000000001],
      "string": "\u20ac$\u000F\u000aA'\u0042\u0022\u005c\\\"\/",
      "literals": [null, true, false]
    }`;
    expect(canonicalJson(JSON.parse(input))).toBe(
      '{"literals":[null,true,false],"numbers":[333333333.3333333,1e+30,4.5,0.002,1e-27],"string":"€$\\u000f\\nA\'B\\"\\\\\\\\\\"/"}',
    );
  });

  test("the order of names (3.2.3)", () => {
    const value = { "\u20ac": 5, "\r": 1, "\ufb33": 7, 1: 2, "\ud83d\ude00": 6, "\u0080": 3, "\u00f6": 4 };
    expect(canonicalJson(value)).toBe('{"\\r":1,"1":2,"\u0080":3,"\u00f6":4,"\u20ac":5,"\ud83d\ude00":6,"\ufb33":7}');
  });

  test.each([
    ["8000000000000000", "0"],
    ["0000000000000001", "5e-324"],
    ["7fefffffffffffff", "1.7976931348623157e+308"],
    ["41b3de4355555554", "333333333.33333325"],
    ["becbf647612f3696", "-0.0000033333333333333333"],
    ["43143ff3c1cb0959", "1424953923781206.2"],
  ])("the number %s (appendix B)", (bits, text) => {
    expect(canonicalJson(Buffer.from(bits, "hex").readDoubleBE())).toBe(text);
  });
});

describe("the tree of seven leaves in RFC 6962 (2.1.3)", () => {
  // The letters are the RFC's. The hashes are of the leaves "d0" to "d6", worked out with Python's hashlib.
  const NODES = {
    a: "c67f9ffe68e0761021341dd516428f42fbdea633731cbdada03bea6b84c652f7",
    b: "49b717e4d6ecdd82f6f6648cf8f86fdf4a912600a4557398e1733186fa952c1d",
    c: "f366df4718ef75064317794ff5300e0963e96dd93fe24203118055fa5a00be13",
    d: "5e0c4e1130dfa84d27437ba073eb817e1896643d42ea100a0940f8752d496783",
    e: "39298be94337336fc5515e7a34de6ef23c9a1bff66378b71918ae2d105d684c8",
    f: "6d1bb6bbb111af4a1e9ec0b9fb2613cc2bcb394141cee8c2cd462b5ad3803d78",
    g: "46c78708413a23175f51faf1c22604bccb44482d553b45943b189130ea8221c8",
    h: "c59e9a6d9575777ba3bdbd3e3086516196cf87ec9760861362aba5cd0f78df1d",
    i: "a4f2a847cce0dce0519b1d6b83e4ca15166193dbb0c8f864e736665edbde1994",
    j: "d750ca922fabc5422eec469d4370779b61d5488186cb871eeea299d8113d20bc",
    k: "8df3870b33fae650e81938994f98eb4551b143b86c95d3dae4e6444e00715016",
    l: "3cf05ff16d26c024828e93b3a14c5656e5abcbc5e6f0bce2cf8a169720599674",
  };
  const ROOTS = {
    3: "c64c5b9326951a2db82d5462565696286659d1c7a4a26a92703568f63462f7ba",
    4: NODES.k,
    6: "b65368cd1f024732c21e9db86bcde27d7de95dc2c40d728dd979ffcf943556e3",
    7: "73a590fb266b81557040b146b9d479e2a1b5849b125167642f5b64866f1d5c7d",
  };
  const SPANS = {
    b: [1, 2],
    c: [2, 3],
    d: [3, 4],
    f: [5, 6],
    g: [0, 2],
    h: [2, 4],
    i: [4, 6],
    j: [6, 7],
    k: [0, 4],
    l: [4, 7],
  };
  const hashes = (letters) => [...letters].map((letter) => Buffer.from(NODES[letter], "hex"));
  const spans = (letters) => [...letters].map((letter) => SPANS[letter]);
  const head = (size) => ({ size, root: Buffer.from(ROOTS[size], "hex") });

  test.each([3, 4, 6, 7])("the root of %i leaves", (size) => {
    const tree = new Frontier();
    while (tree.size < size) tree.append(leafHash(`d${tree.size}`));
    expect(tree.root()).toEqual(head(size).root);
  });

  test.each([
    [0, "bhl"],
    [3, "cgl"],
    [4, "fjk"],
    [6, "ik"],
  ])("the audit path of d%i is %s", (index, path) => {
    expect(inclusionSpans(index, 7)).toEqual(spans(path));
    const proves = (proof) => provesInclusion(head(7), index, leafHash(`d${index}`), proof);
    expect([proves(hashes(path)), proves(hashes(path).reverse())]).toEqual([true, false]);
  });

  test.each([
    [3, "cdgl"],
    [4, "l"],
    [6, "ijk"],
  ])("the proof that it grew from %i leaves is %s", (size, path) => {
    expect(consistencySpans(size, 7)).toEqual(spans(path));
    const proves = (letters) => provesConsistency(head(size), head(7), hashes(letters));
    expect([proves(path), proves(`a${path.slice(1)}`)]).toEqual([true, false]);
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
