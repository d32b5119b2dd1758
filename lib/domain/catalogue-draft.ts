import type { Json, JsonObject } from "@/sdk/src/contract";
import { isJsonObject } from "@/sdk/src/json";
import type { ToolEntry } from "./catalogue-schema";
import { type Declaration, descriptionOf, exampleCall, secretPaths } from "./declared-tool";
import type { Call } from "./expression";
import { capitalize } from "./words";

export interface SeenTool {
  tool: string;
  operation?: string;
  /** A few recent calls, redacted. `output` is there only for one that succeeded. */
  calls: Call[];
  /** A call gave an outside reference or carried an idempotency key, which a read has no use for. */
  leftTraces: boolean;
  declared?: Declaration | undefined;
}

export interface DraftedTool {
  entry: ToolEntry;
  /** What could not be guessed safely. */
  note?: string;
}

const DOUBTED = "the server says that it only reads, but its name or its fields suggest a change.";

const setOf = (words: string): Set<string> => new Set(words.split(" "));

// Not `query`, `run` or `check`: a query may write, and a check may be a check-in.
const READING = setOf("get list find search lookup read describe show view count calculate fetch retrieve");
const WRITING = setOf(
  "and or then add approve apply book buy cancel claim clear close consume create delete destroy dequeue edit execute " +
    "generate grant insert issue lock mark modify move new next pay pop post publish purge put remove replace reserve " +
    "reset revoke run sale save sell send set submit subscribe sync update upsert write",
);
/** "Get refund" may mean "have one paid". */
const OBTAINABLE = setOf("refund credit payout charge transfer voucher coupon certificate discount loan token ride");

const KINDS: [RegExp, string][] = [
  [/^(?:(?:create|issue|process|send|make) )?refund\b/, "refund"],
  [/^cancel\b/, "cancellation"],
  [/^(?:(?:create|make) )?(?:charge|payment)\b|^pay\b/, "payment"],
  [/^(?:book|reserve)\b/, "booking"],
  [/^send (?:e ?mail|message|sms)\b/, "message"],
];

const CUSTOMER_FIELD = /^(?:customer|user|account)_?id$/i;
const ID_FIELD = /^(?:id|charge|payment_intent)$|_(?:id|number)$|[a-z]Id$/;
const PLACE_FIELD = /^(?:(?:file_?)?path|file(?:_?name)?|source|ur[il])$/i;
const NOT_A_TARGET = /request|trace|session|conversation|idempotency|method|tenant/i;
const IN_MINOR_UNITS = /(?<!not )\bin (?:cents|minor units|the smallest (?:currency )?unit)/i;
const PLAIN_NAME = /^[a-z_]\w*$/i;

/** The words of the name, after any server's prefix such as `stripe__`. */
function wordsOfName({ tool, operation }: SeenTool): string[] {
  const name = (operation ?? tool).split(/__|[./:]/).at(-1) ?? "";
  return name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/^look[ _-]up/, "lookup")
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean);
}

/** The fields that every one of the payloads has as text or a number, each with its values. */
function commonFields(payloads: (Json | undefined)[]): Map<string, (string | number)[]> {
  const objects: JsonObject[] = payloads.filter(isJsonObject);
  const fields = Object.keys(objects[0] ?? {})
    .filter((name) => PLAIN_NAME.test(name))
    .map((name) => [name, objects.map((object) => object[name])] as const);
  const isPlain = (value: Json | undefined) => typeof value === "string" || typeof value === "number";
  return new Map(fields.flatMap(([name, values]) => (values.every(isPlain) ? [[name, values]] : [])));
}

/** A read goes through the gate unasked and raises no finding, so any doubt counts against it. */
function isSurelyRead(seen: SeenTool, words: string[]): boolean {
  const [verb = "", ...rest] = words;
  const prefix = (seen.operation ?? seen.tool).toLowerCase().split(/[^a-z]+/);
  const takesMoney = seen.calls.some(
    ({ input }) => isJsonObject(input) && Object.keys(input).some((name) => /amount|price/i.test(name)),
  );
  if (!(seen.declared?.readOnly ?? READING.has(verb)) || seen.leftTraces || takesMoney) return false;
  if (OBTAINABLE.has(verb)) return false;
  return ![...prefix, ...rest].some((word) => WRITING.has(word)) && !OBTAINABLE.has(rest.at(-1) ?? "");
}

function amountOf(
  inputs: Map<string, (string | number)[]>,
  declared: Declaration | undefined,
): Pick<ToolEntry, "amount"> & { note?: string } {
  const [name, values = []] = [...inputs].find(([field]) => /^amount/i.test(field)) ?? [];
  if (!name) return {};
  const code = /_(usd|eur|gbp|cad|aud|chf|jpy|inr)$/i.exec(name)?.[1]?.toUpperCase();
  const currency = inputs.has("currency") ? "input.currency" : code;
  const isMinor =
    /cents|minor/i.test(name) || (declared !== undefined && IN_MINOR_UNITS.test(descriptionOf(declared, name)));
  const isMajor = code !== undefined || values.some((value) => /\.\d/.test(String(value)));
  if (currency && (isMinor || isMajor)) return { amount: { [isMinor ? "minor" : "major"]: `input.${name}`, currency } };
  const unknown = currency ? "whether it counts cents or whole units" : "its currency";
  return { note: `input.${name} looks like money, but nothing shows ${unknown}. Add "amount".` };
}

/** An id that each call returns anew, and that was not sent in. */
function referenceOf(
  inputs: Map<string, unknown[]>,
  outputs: Map<string, unknown[]>,
  words: string[],
): string | undefined {
  const sent = new Set([...inputs.values()].flat());
  const names = ["id", "reference", ...words.flatMap((word) => [`${word}_id`, `${word}Id`])];
  return names.find((name) => {
    const values = outputs.get(name);
    return values && new Set(values).size === values.length && !values.some((value) => sent.has(value));
  });
}

/** A first catalogue entry for a tool. Whatever is not surely a read asks a person, as it did before it was listed. */
export function draftEntry(known: SeenTool): DraftedTool {
  const { declared } = known;
  const seen = declared && known.calls.length === 0 ? { ...known, calls: [exampleCall(declared)] } : known;
  const words = wordsOfName(seen);
  const inputs = commonFields(seen.calls.map((call) => call.input));
  const outputs = commonFields(seen.calls.map((call) => call.output));
  const ids = [...inputs.keys()].filter((name) => ID_FIELD.test(name) && !NOT_A_TARGET.test(name));
  const customerIn = (root: string, fields: Map<string, unknown>) =>
    [...fields.keys()].filter((name) => CUSTOMER_FIELD.test(name)).map((name) => `${root}.${name}`);
  const [customer] = [...customerIn("input", inputs), ...customerIn("output", outputs)];
  const place = [...inputs.keys()].find((name) => PLACE_FIELD.test(name));
  const targetName = ids.find((name) => !CUSTOMER_FIELD.test(name)) ?? place ?? ids[0];
  const target = targetName && `input.${targetName}`;
  const secrets = (declared ? secretPaths(declared) : []).map((path) => [path, "credential"] as const);
  const fields = secrets.length > 0 ? Object.fromEntries(secrets) : undefined;
  const named = { tool: seen.tool, operation: seen.operation };
  if (isSurelyRead(seen, words))
    return { entry: { ...named, kind: "read", review_mode: "sample", target, customer, fields } };

  const phrase = words.join(" ");
  const { amount, note } = amountOf(inputs, declared);
  const reference = referenceOf(inputs, outputs, words);
  const ownKind = phrase === "read" || phrase === "" ? "change" : words.join("_");
  const entry: ToolEntry = {
    ...named,
    kind: KINDS.find(([pattern]) => pattern.test(phrase))?.[1] ?? ownKind,
    review_mode: "pre_approval",
    consequence: [
      capitalize(phrase || "call"),
      amount && "of {amount}",
      target && (targetName === place ? "{target}" : "for {target}"),
      place && targetName !== place && `at {input.${place}}`,
      inputs.has("destination") && "to {input.destination}",
    ]
      .filter(Boolean)
      .join(" "),
    target,
    customer,
    reference: reference && `output.${reference}`,
    amount,
    fields,
  };
  return { entry, note: declared?.readOnly ? DOUBTED : note };
}
