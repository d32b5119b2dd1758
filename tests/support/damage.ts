import fc from "fast-check";

const ODD = [
  '"',
  ",",
  ";",
  "\n",
  "\0",
  "-",
  "9e99",
  "{",
  "[",
  "]",
  "null",
  "\u2014",
  "\ud83d",
  "99999999999999999999",
  "=1+1",
];

/** `text`, with a few stretches cut out or replaced. */
export const damaged = (text: string) =>
  fc
    .array(fc.tuple(fc.nat(text.length), fc.nat(30), fc.oneof(fc.constantFrom(...ODD), fc.string())), {
      minLength: 1,
      maxLength: 4,
    })
    .map((edits) => edits.reduce((all, [at, cut, put]) => all.slice(0, at) + put + all.slice(at + cut), text));
