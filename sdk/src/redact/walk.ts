import { type FieldRule, type Json, type JsonObject, LIMITS } from "../contract";
import { isJsonObject, nestsDeeperThan, parseStructure } from "../json";
import { descend, type PathTree } from "../paths";
import { isCardNumber } from "./checksums";
import { type DataClass, isContact, isSecret } from "./classes";
import { classOfName, needsParent, numberCalled } from "./names";
import { conceal, isPlain, type Pass, readable, removeSecrets, storable } from "./text";

export interface Redacted<Value = Json> {
  /** For every member: secrets removed and personal data masked. */
  shown: Value;
  /** For evidence: secrets removed. */
  whole: Value;
}

type Rules = PathTree<FieldRule> | undefined;

/** Every function here returns undefined for "nothing changed", so that clean values cost no allocation. */
type Change<Value = Json> = Redacted<Value> | undefined;

const SMALLEST_CARD = 1e13;
const ONLY_DIGITS = /^\d{1,19}$/;
const REASONING_BLOCKS: ReadonlySet<Json | undefined> = new Set(["thinking", "redacted_thinking", "reasoning"]);
const BLOCK_CONTENTS = new Set(["text", "content", "summary", "data", "encrypted_content", "signature"]);

interface KeyFacts {
  name: string;
  dataClass: DataClass | undefined;
  number: ReturnType<typeof numberCalled>;
  needsParent: boolean;
  plain: boolean;
}

/** The field that holds a value. The value at the root has none. */
type Field = KeyFacts | undefined;

const knownKeys = new Map<string, KeyFacts>();
const MOST_KNOWN_KEYS = 10_000;
const LONGEST_KNOWN_KEY = 128;

function factsOf(key: string): KeyFacts {
  const known = knownKeys.get(key);
  if (known) return known;
  const facts = {
    name: key,
    dataClass: classOfName(key),
    number: numberCalled(key),
    needsParent: needsParent(key),
    plain: isPlain(key),
  };
  if (knownKeys.size >= MOST_KNOWN_KEYS) knownKeys.clear();
  if (facts.plain && key.length <= LONGEST_KNOWN_KEY) knownKeys.set(key, facts);
  return facts;
}

const REASONING = factsOf("reasoning");
export const PHONE = factsOf("phone");

function scanText(text: string, pass: Pass): Change<string> {
  if (isPlain(text)) return undefined;
  const whole = removeSecrets(text, pass);
  const shown = readable(whole, pass);
  return shown === text && whole === text ? undefined : { shown, whole };
}

function remove(dataClass: DataClass, value: Json, pass: Pass): Change {
  const mark = conceal(dataClass, typeof value === "string" ? value : JSON.stringify(value), pass);
  return mark === value ? undefined : { shown: mark, whole: mark };
}

const NAME_END = /[^\\](?:\\\\){0,32}"\s{0,64}:/g;

function namesIn(value: Json): number {
  if (typeof value !== "object" || value === null) return 0;
  return Object.values(value).reduce<number>(
    (sum, child) => sum + namesIn(child),
    Array.isArray(value) ? 0 : Object.keys(value).length,
  );
}

function walkString(text: string, field: Field, rules: Rules, pass: Pass): Change {
  const inner = parseStructure(text);
  if (inner === undefined || nestsDeeperThan(inner, LIMITS.nesting)) return scanText(text, pass);
  const change = walk(inner, field, rules, pass);
  // Parsing keeps only the last value of a repeated name, so the text may hold one that the walk never met.
  const hidesValues = (text.match(NAME_END)?.length ?? 0) > namesIn(inner);
  const textOf = (value: Json = inner) => (value === inner && !hidesValues ? text : JSON.stringify(value));
  const whole = textOf(change?.whole);
  const shown = storable(textOf(change?.shown));
  return shown === text && whole === text ? undefined : { shown, whole };
}

function walkArray(items: Json[], field: Field, rules: Rules, pass: Pass): Change {
  let shown = items;
  let whole = items;
  for (const [index, item] of items.entries()) {
    const change = walk(item, field, rules, pass);
    if (!change) continue;
    if (change.shown !== item) {
      if (shown === items) shown = [...items];
      shown[index] = change.shown;
    }
    if (change.whole !== item) {
      if (whole === items) whole = [...items];
      whole[index] = change.whole;
    }
  }
  return shown === items && whole === items ? undefined : { shown, whole };
}

type Changes = Map<string, { key: Change<string>; value: Change }>;

function rebuild(object: JsonObject, changes: Changes, side: keyof Redacted): JsonObject {
  const entries = new Map<string, Json>();
  let changed = false;
  for (const [key, value] of Object.entries(object)) {
    const change = changes.get(key);
    let newKey = change?.key?.[side] ?? key;
    // Two addresses used as keys get the same mark, and neither entry may be lost.
    while (newKey !== key && (entries.has(newKey) || Object.hasOwn(object, newKey))) newKey += ` ${entries.size + 1}`;
    const newValue = change?.value ? change.value[side] : value;
    changed ||= newKey !== key || newValue !== value;
    entries.set(newKey, newValue);
  }
  return changed ? Object.fromEntries(entries) : object;
}

function walkObject(object: JsonObject, parent: Field, rules: Rules, pass: Pass): Change {
  const isReasoning = REASONING_BLOCKS.has(object.type);
  let changes: Changes | undefined;
  for (const name of Object.keys(object)) {
    const facts = factsOf(name);
    const key = facts.plain ? undefined : scanText(name, pass);
    const field = parent && facts.needsParent ? factsOf(`${parent.name}.${name}`) : facts;
    const named = isReasoning && BLOCK_CONTENTS.has(name) ? REASONING : field;
    const value = walkField(object[name] ?? null, named, descend(rules, name), pass);
    if (!key && !value) continue;
    changes ??= new Map();
    changes.set(name, { key, value });
  }
  return changes && { shown: rebuild(object, changes, "shown"), whole: rebuild(object, changes, "whole") };
}

/** Masks an address line by line, so that its shape shows, and anything else in one piece. */
function mask(value: Json, dataClass: DataClass, rules: Rules, pass: Pass): Json {
  if (value === null || value === "" || rules?.mark === "show") return value;
  if (isJsonObject(value) && (dataClass === "address" || rules?.children.size)) {
    const entries = Object.entries(value);
    return Object.fromEntries(entries.map(([key, child]) => [key, mask(child, dataClass, descend(rules, key), pass)]));
  }
  if (Array.isArray(value)) return value.map((item) => mask(item, dataClass, rules, pass));
  return conceal(dataClass, "", pass);
}

/** Whether a well-known name fits its value: `send_email: true` and `email: { subject }` hold no address. */
function fits(dataClass: DataClass, value: Json): boolean {
  if (typeof value === "boolean") return dataClass === "health";
  if (dataClass === "address" || !isContact(dataClass)) return true;
  return Array.isArray(value) ? !value.some(isJsonObject) : dataClass === "phone" || !isJsonObject(value);
}

const PHONE_NUMBER = /^[+(]{0,2}\d(?:[\s./()-]{0,3}\d){6,14}$/;
const isPhoneNumber = (value: Json): boolean =>
  Array.isArray(value) ? value.some(isPhoneNumber) : typeof value !== "object" && PHONE_NUMBER.test(String(value));

const uncoverAll = (): boolean => true;

/** The tool's rule comes first, then the field's name, then the detectors. No rule uncovers a secret. */
export function walkField(value: Json, field: Field, rules: Rules, pass: Pass): Change {
  const rule = rules?.mark;
  const nameClass = field?.dataClass ?? (field?.number === "phone" && isPhoneNumber(value) ? "phone" : undefined);
  if ((!rule && !nameClass) || value === null || value === "") return walk(value, field, rules, pass);
  if (rule === "credential") return remove("credential", value, pass);
  if (rule === "drop") return remove("dropped", value, pass);

  const named = nameClass && fits(nameClass, value) ? nameClass : undefined;
  if (named && isSecret(named)) return remove(named, value, pass);
  if (rule === "show") return walk(value, field, rules, { ...pass, uncovers: uncoverAll });

  const change = walk(value, field, rules, pass);
  const masked = rule === "mask" ? "field" : named;
  if (!masked || (rule !== "mask" && pass.uncovers?.(masked))) return change;
  const shown = mask(change ? change.shown : value, masked, rules, pass);
  return shown === value ? change : { shown, whole: change ? change.whole : value };
}

function walk(value: Json, field: Field, rules: Rules, pass: Pass): Change {
  // A provider's reference may pass for a card number, and without it a refund could not be found or matched.
  if (field?.number === "reference" && typeof value !== "object" && ONLY_DIGITS.test(String(value))) return undefined;
  if (typeof value === "string") return walkString(value, field, rules, pass);
  if (typeof value === "number") {
    return value >= SMALLEST_CARD && isCardNumber(String(value)) ? remove("card", value, pass) : undefined;
  }
  if (typeof value !== "object" || value === null) return undefined;
  return Array.isArray(value) ? walkArray(value, field, rules, pass) : walkObject(value, field, rules, pass);
}
