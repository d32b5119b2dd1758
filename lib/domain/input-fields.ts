import { type Json, LIMITS } from "@/sdk/src/contract";
import { isSecret, markedClasses } from "@/sdk/src/redact/index";

/** One line of an approval card. */
export interface InputField {
  /** Such as `items.0.sku`. */
  name: string;
  /** Its position at each level. Unlike its name, that is the same before and after masking. */
  place: number[];
  value: Json;
  hashed: boolean;
  /** Evidence holds more of it than is shown. */
  covered: boolean;
  editable: boolean;
  /** The long list that it lies in, if any. A card folds those. */
  list?: LongList;
}

interface LongList {
  name: string;
  place: number[];
  length: number;
}

const MOST_UNFOLDED = 5;

const membersOf = (value: Json | undefined): [string, Json][] =>
  typeof value === "object" && value !== null ? Object.entries(value) : [];

/** Every leaf of a redacted input. `unhashed` lists the catalogue's paths that the hash leaves out. */
export function fieldsOf(input: Json, unhashed: readonly string[] = []): InputField[] {
  function leaves(value: Json, path: string[], place: number[], rulePath: string, list?: LongList): InputField[] {
    const members = membersOf(value);
    if (members.length > 0) {
      const inList = Array.isArray(value);
      const isLong = inList && members.length > MOST_UNFOLDED;
      const within = list ?? (isLong ? { name: path.join(".") || "input", place, length: members.length } : undefined);
      return members.flatMap(([name, member], index) =>
        leaves(member, [...path, name], [...place, index], inList ? rulePath : `${rulePath}.${name}`, within),
      );
    }
    const marks = markedClasses([value, ...path]);
    const cut = typeof value === "string" && Buffer.byteLength(value) >= LIMITS.detailTextBytes;
    const hashed = !unhashed.some((loose) => `${rulePath}.`.startsWith(`${loose}.`));
    const addressable = path.length > 0 && path.every((name) => name !== "" && !name.includes("."));
    const editable = hashed && addressable && marks.length === 0 && !cut && typeof value !== "object";
    return [
      {
        name: path.join(".") || "input",
        place,
        value,
        hashed,
        covered: cut || marks.some((mark) => !isSecret(mark)),
        editable,
        list,
      },
    ];
  }
  return leaves(input, [], [], "input");
}

/** One field, or with a `length` all those of a long list. */
export interface PayloadRow {
  name: string;
  place: number[];
  length?: number;
  fields: [InputField, ...InputField[]];
}

export function foldLists(fields: InputField[]): PayloadRow[] {
  const rows: PayloadRow[] = [];
  for (const field of fields) {
    const last = rows.at(-1);
    if (field.list && last?.fields[0].list === field.list) last.fields.push(field);
    else rows.push({ name: field.name, place: field.place, ...field.list, fields: [field] });
  }
  return rows;
}

/** A side that is undefined had no such field. */
export interface FieldChange {
  name: string;
  was?: Json;
  now?: Json;
}

/** Each hashed field that differs. */
export function changesBetween(before: InputField[], after: InputField[]): FieldChange[] {
  const valuesOf = (fields: InputField[]) =>
    new Map(fields.filter(({ hashed }) => hashed).map(({ name, value }) => [name, value]));
  const [was, now] = [valuesOf(before), valuesOf(after)];
  return [...new Set([...was.keys(), ...now.keys()])]
    .map((name) => ({ name, was: was.get(name), now: now.get(name) }))
    .filter((change) => JSON.stringify(change.was) !== JSON.stringify(change.now));
}

/** The name and value at a place, if there is one. */
export function fieldAt(input: Json, place: readonly number[]): { name: string; value: Json } | undefined {
  const names: string[] = [];
  let value = input;
  for (const index of place) {
    const member = membersOf(value)[index];
    if (!member) return undefined;
    names.push(member[0]);
    value = member[1];
  }
  return { name: names.join(".") || "input", value };
}
