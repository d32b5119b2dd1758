import type { Json } from "@/sdk/src/contract";
import { isJsonObject } from "@/sdk/src/json";
import { markedClasses } from "@/sdk/src/redact/index";
import { coveringUnopened, unopenedPath } from "@/sdk/src/redact/unopened";
import { atOnce, loadingCatalogue, type Tool, type ToolEntry } from "./catalogue";
import { formatMoney } from "./money";

// Where a tool's entry does not fit its real calls. An expression that finds nothing fails in silence: the call is
// stored with no amount, or its double is never noticed.

/** As stored, and so redacted. */
export interface SeenCall {
  input?: Json;
  output?: Json;
  succeeded: boolean;
}

const FIELDS = ["target", "amount", "reference"] as const;
type Field = (typeof FIELDS)[number];

/** In `calls` of the `of` that could have shown it. */
export type BlindSpot = { calls: number; of: number } & (
  | { kind: "no_input" }
  | { kind: "unopened"; hidden: boolean }
  | { kind: "not_found"; field: Field; written: string; offer?: Offer }
);

/** A value for the field that finds something in those calls, with one thing that it finds. */
export interface Offer {
  value: NonNullable<ToolEntry[Field]>;
  finds: string;
}

interface Leaf {
  path: string;
  /** Its own name, without case or separators. */
  name: string;
  value: string | number;
}

const DEEPEST = 5;
const MOST_LEAVES = 200;
const MOST_TRIED = 6;

const plain = (name: string): string => name.toLowerCase().replace(/[^a-z\d]/g, "");

function* leavesIn(value: Json | undefined, path: string, name: string, depth = 0): Generator<Leaf> {
  if (typeof value === "string" || typeof value === "number") yield { path, name: plain(name), value };
  else if (depth === DEEPEST) return;
  // One item of several would be a guess.
  else if (Array.isArray(value) && value.length === 1) yield* leavesIn(value[0], `${path}[0]`, name, depth + 1);
  else if (isJsonObject(value)) {
    for (const [key, member] of Object.entries(value)) {
      const step = /^[a-z_]\w*$/i.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
      yield* leavesIn(member, path + step, key, depth + 1);
    }
  }
}

const leavesOf = ({ input, output }: SeenCall): Leaf[] => [
  ...[...leavesIn(input, "input", "input")].slice(0, MOST_LEAVES),
  ...[...leavesIn(output, "output", "output")].slice(0, MOST_LEAVES),
];

function find(tool: Tool, field: Field, call: SeenCall): string | undefined {
  if (field !== "amount") return tool[field](call);
  const amount = tool.amount(call);
  return amount && formatMoney(amount);
}

const writtenIn = ({ amount, ...entry }: ToolEntry, field: Field): string | undefined =>
  field === "amount" ? (amount?.minor ?? amount?.major) : entry[field];

const LIKELY_NAMES: Record<Field | "currency", RegExp> = {
  target: /(?:id|number)$|^(?:charge|paymentintent|path)$/,
  amount: /amount|total|price|cents|^value$/,
  reference: /(?:id|reference|number)$/,
  currency: /currency/,
};

/** Those with the name that the expression ends in come first, and then the shallowest. */
function likelyPaths(leaves: Leaf[], written: string, role: keyof typeof LIKELY_NAMES): string[] {
  const wanted = plain(/\w*$/.exec(written)?.[0] ?? "");
  const rank = ({ name, path }: Leaf): number => (name === wanted ? 0 : 100) + path.split(/[.[]/).length;
  return leaves
    .filter(({ name }) => name === wanted || LIKELY_NAMES[role].test(name))
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, MOST_TRIED)
    .map(({ path }) => path);
}

function likelyAmounts({ minor, major, ...rest }: NonNullable<ToolEntry["amount"]>, leaves: Leaf[]): Offer["value"][] {
  const currencies = [rest.currency, ...likelyPaths(leaves, rest.currency, "currency")];
  return likelyPaths(leaves, minor ?? major ?? "", "amount").flatMap((path) => {
    const isMinor = /cents|minor/i.test(path) || minor !== undefined;
    // A number with a fraction fits only the major unit, which is tried second.
    return (isMinor ? ["minor", "major"] : ["major"]).flatMap((unit) =>
      currencies.map((currency) => ({ [unit]: path, ...rest, currency })),
    );
  });
}

function candidates(entry: ToolEntry, field: Field, call: SeenCall): Offer["value"][] {
  const leaves = leavesOf(call);
  const inputs = leaves.filter(({ path }) => path.startsWith("input"));
  if (field === "amount") return entry.amount ? likelyAmounts(entry.amount, leaves) : [];
  // An id that was sent, and only came back, is not the destination's own.
  const returned = leaves.slice(inputs.length).filter(({ value }) => !inputs.some((sent) => sent.value === value));
  return likelyPaths(field === "target" ? inputs : returned, entry[field] ?? "", field);
}

/** The candidate that finds something in the most calls, if that is at least half of them. */
function offerFor(entry: ToolEntry, field: Field, calls: SeenCall[]): Offer | undefined {
  const { tool: name, kind, review_mode, fields } = entry;
  let best: (Offer & { count: number }) | undefined;
  for (const value of candidates(entry, field, calls[0] as SeenCall)) {
    const tool = atOnce(
      loadingCatalogue({ tools: [{ tool: name, kind, review_mode, fields, [field]: value }] }, 0),
    ).find(name);
    const found = calls.flatMap((call) => (tool && find(tool, field, call)) ?? []);
    if (found.length > (best?.count ?? 0)) best = { value, finds: found[0] as string, count: found.length };
    if (found.length === calls.length) break;
  }
  return best && best.count * 2 >= calls.length ? { value: best.value, finds: best.finds } : undefined;
}

/** The server read the amount before it was masked. */
const readsMasked = (tool: Tool, call: SeenCall): boolean =>
  leavesOf(call).some(
    ({ path, name, value }) => LIKELY_NAMES.amount.test(name) && tool.reads(path) && markedClasses(value).length > 0,
  );

/** A field that only some calls have is no fault, so it is told when half of them lack it. */
function notFound(tool: Tool, field: Field, calls: SeenCall[]): BlindSpot[] {
  const written = writtenIn(tool.entry, field);
  if (written === undefined) return [];
  const needsOutput = field === "reference" || /\boutput\b/.test(written);
  const able = calls.filter(({ input, succeeded }) =>
    needsOutput ? succeeded : input !== undefined && !unopenedPath(input),
  );
  const lacking = able.filter(
    (call) => find(tool, field, call) === undefined && !(field === "amount" && readsMasked(tool, call)),
  );
  if (lacking.length === 0 || lacking.length * 2 < able.length) return [];
  return [
    {
      kind: "not_found",
      field,
      written,
      calls: lacking.length,
      of: able.length,
      offer: offerFor(tool.entry, field, lacking),
    },
  ];
}

/** `calls` are the tool's latest, newest first. */
export function blindSpotsOf(tool: Tool, calls: SeenCall[]): BlindSpot[] {
  const { fields = {} } = tool.entry;
  const readsInput = tool.reads("input");
  const spots: BlindSpot[] = [];
  const bare = calls.filter(({ input }) => input === undefined).length;
  if (readsInput && bare * 2 >= calls.length && bare > 0)
    spots.push({ kind: "no_input", calls: bare, of: calls.length });

  const unopened = calls.flatMap(({ input = null }) => (unopenedPath(input) ? [input] : []));
  const hidden = unopened.some((input) => coveringUnopened(fields, input) !== fields);
  const readsFields = FIELDS.some((field) => writtenIn(tool.entry, field)?.includes("input."));
  if (hidden || (unopened.length > 0 && readsFields))
    spots.push({ kind: "unopened", hidden, calls: unopened.length, of: calls.length });
  return [...spots, ...FIELDS.flatMap((field) => notFound(tool, field, calls))];
}
