import { Optional } from "@marcbachmann/cel-js";
import type { Json } from "@/sdk/src/contract";
import { isJsonObject } from "@/sdk/src/json";
import { markedClasses } from "@/sdk/src/redact/index";
import { CUT_MARK } from "@/sdk/src/redact/text";

/** Data that an expression may read: the original, and what screens show of it. */
export interface Payload {
  /** Undefined if it is gone, or unknown. */
  whole: Json | undefined;
  shown: Json | undefined;
  /** The catalogue's author chose it, so comparing a masked value with it is a guess like any other. */
  computed?: boolean;
  /** That it is there, or is not, already rests on a masked value. */
  peeked?: boolean;
}

/** A variable whose members are fetched one at a time, such as `facts`. */
export type Group = (name: string) => Payload | typeof ABSENT_BY_PEEKING | undefined;

/** A member that is missing because of what a masked value held. */
export const ABSENT_BY_PEEKING = "absent by peeking";

export type Scope = Readonly<Record<string, Payload | Group | Date | undefined>>;

/** A part of a payload, on its way through an expression. It knows where it came from, and whether it is masked. */
export class Field {
  constructor(
    readonly path: readonly string[],
    readonly whole: Json,
    readonly shown: Json | undefined,
  ) {}
}

/** A Field, a list or Map of values, an Optional, or one of the CEL library's scalars. */
export type Value = unknown;

export class Unevaluable extends Error {
  constructor(
    /** `hidden`: what it reads was removed, cut or never recorded, so that nobody can say. */
    readonly kind: "error" | "hidden" | "budget",
    message: string,
  ) {
    super(message);
  }
}

/** In steps, of which one is a node of the expression, an item of a list or 64 characters of text. */
const BUDGET = 200_000;
export const CHARACTERS_A_STEP = 64;
const STEPS_A_KEY = 4;

const isMarked = (text: string): boolean =>
  text.endsWith(CUT_MARK) || (/\[(?:masked|removed) /.test(text) && markedClasses(text).length > 0);

/** What `use` was made of a field: its `value`, or only its `shape` (its size, its members, or that it is missing). */
export type OnRead = (path: readonly string[], shown: Json | undefined, use: "value" | "shape") => void;

/** One evaluation: its budget, and what it has learned of masked values. */
export class Run {
  spent = 0;
  /** It used a masked value for more than equality with another field. */
  peeked = false;
  readonly locals: Value[] = [];

  constructor(
    readonly scope: Scope,
    /** Whether the mark that stands for a hidden value stops the evaluation, or is only text. */
    private readonly stopsAtMarks: boolean,
    private readonly onRead?: OnRead,
  ) {}

  spend(steps: number): void {
    this.spent += steps;
    if (this.spent > BUDGET) throw new Unevaluable("budget", "it takes too much work on this call");
  }

  open(path: readonly string[], { whole, shown, computed, peeked }: Payload): Value {
    if (peeked) this.peeked = true;
    if (whole === undefined) throw new Unevaluable("hidden", `${path.join(".")} is not in the record`);
    const field = new Field(path, whole, shown);
    return computed ? this.plain(field) : field;
  }

  /** A member of a list or map, or undefined. `secret` says that the key is a masked value. */
  member(parent: Value, key: unknown, secret = false): Value {
    if (parent instanceof Field) return this.memberOfField(parent, key, secret);
    if (parent instanceof Members) return this.memberOfGroup(parent, String(key));
    if (Array.isArray(parent)) return typeof key === "string" ? undefined : parent[Number(key)];
    return parent instanceof Map ? parent.get(String(key)) : undefined;
  }

  private memberOfGroup({ root, group }: Members, name: string): Value {
    const member = group(name);
    if (member === ABSENT_BY_PEEKING) this.peeked = true;
    this.onRead?.([root, name], undefined, "shape");
    return typeof member === "object" ? this.open([root, name], member) : undefined;
  }

  private memberOfField(parent: Field, key: unknown, secret: boolean): Field | undefined {
    const name = String(key);
    const memberOf = (value: Json | undefined): Json | undefined => {
      if (Array.isArray(value)) return typeof key === "string" ? undefined : value[Number(key)];
      return isJsonObject(value) && Object.hasOwn(value, name) ? value[name] : undefined;
    };
    const [whole, shown] = [memberOf(parent.whole), memberOf(parent.shown)];
    if (whole === undefined || shown === undefined) this.lookAtShape(parent);
    const path = [...parent.path, secret || (whole !== undefined && shown === undefined) ? "(masked)" : name];
    if (whole !== undefined) return new Field(path, whole, shown);
    this.onRead?.(path, undefined, "shape");
    return undefined;
  }

  /** What has members tells something by them alone, if it is masked in one piece or its keys are masked. */
  private lookAtShape(field: Field): void {
    const { whole, shown } = field;
    if (typeof whole === "string") this.checkText(whole, field);
    if (Array.isArray(whole) && Array.isArray(shown)) return;
    if (!isJsonObject(whole)) {
      this.peeked ||= whole !== shown;
      return;
    }
    const names = Object.keys(whole);
    this.spend(names.length * STEPS_A_KEY);
    // The SDK keeps only the short fields of a huge result, and says so.
    if (this.stopsAtMarks && Object.hasOwn(whole, "not_recorded")) throw hidden(field);
    for (const name of names) {
      this.checkText(name, field);
      this.peeked ||= !isJsonObject(shown) || !Object.hasOwn(shown, name);
    }
  }

  private checkText(text: string, field: Field): void {
    this.spend(text.length / CHARACTERS_A_STEP);
    if (this.stopsAtMarks && isMarked(text)) throw hidden(field);
  }

  /** The items of a list or the keys of a map, without looking into them. Undefined for anything else. */
  items(value: Value): Value[] | undefined {
    if (value instanceof Map) return this.items([...value.keys()]);
    if (Array.isArray(value)) {
      this.spend(value.length);
      return value;
    }
    if (!(value instanceof Field)) return undefined;
    this.lookAtShape(value);
    const { whole, shown, path } = value;
    if (typeof whole !== "object" || whole === null) return undefined;
    this.onRead?.(path, shown, "shape");
    if (!Array.isArray(whole)) return Object.keys(whole);
    this.spend(whole.length);
    return whole.map((item, at) => new Field([...path, `${at}`], item, Array.isArray(shown) ? shown[at] : undefined));
  }

  /** The value as the CEL library takes it. `comparing` it with another field is no peek. */
  plain(value: Value, comparing = false): unknown {
    if (typeof value === "string" || value instanceof Uint8Array) this.spend(value.length / CHARACTERS_A_STEP);
    if (typeof value !== "object" || value === null) return value;
    if (value instanceof Field) {
      this.onRead?.(value.path, value.shown, "value");
      return this.plainJson(value.whole, comparing ? value.whole : value.shown, value);
    }
    if (Array.isArray(value)) return this.items(value)?.map((item) => this.plain(item, comparing));
    if (value instanceof Map) {
      this.spend(value.size);
      return new Map([...value].map(([key, item]) => [key, this.plain(item, comparing)]));
    }
    return value instanceof Optional && value.hasValue() ? Optional.of(this.plain(value.value())) : value;
  }

  /** Objects become Maps, so that no name in a payload can be mistaken for a property of objects. */
  private plainJson(whole: Json, shown: Json | undefined, field: Field): unknown {
    this.spend(1);
    if (typeof whole !== "object" || whole === null) {
      if (typeof whole === "string") this.checkText(whole, field);
      this.peeked ||= whole !== shown;
      return whole;
    }
    const isAlike = Array.isArray(whole) ? Array.isArray(shown) : isJsonObject(shown);
    this.peeked ||= !isAlike;
    const members = (isAlike ? shown : {}) as Record<string | number, Json>;
    if (Array.isArray(whole)) return whole.map((item, at) => this.plainJson(item, members[at], field));
    return new Map(Object.entries(whole).map(([name, item]) => [name, this.plainJson(item, members[name], field)]));
  }
}

const hidden = ({ path }: Field): Unevaluable =>
  new Unevaluable("hidden", `${path.join(".")} was removed, cut or has expired`);

/** A group as a value, with the name of its variable. */
export class Members {
  constructor(
    readonly root: string,
    readonly group: Group,
  ) {}
}
