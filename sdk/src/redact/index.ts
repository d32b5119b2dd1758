import type { FieldRule, FieldRules, Json } from "../contract";
import { descend, type PathTree, pathTree } from "../paths";
import { isContact } from "./classes";
import { MOBILE } from "./phones";
import type { Found, Pass } from "./text";
import { coveringUnopened } from "./unopened";
import { PHONE, type Redacted, walkField } from "./walk";

export { type DataClass, isContact, isSecret, markedClasses } from "./classes";
export type { Found } from "./text";
export type { Redacted } from "./walk";

const trees = new WeakMap<FieldRules, PathTree<FieldRule>>();

function treeOf(fields: FieldRules): PathTree<FieldRule> {
  const tree = trees.get(fields) ?? pathTree(Object.entries(fields));
  trees.set(fields, tree);
  return tree;
}

function run(value: Json, root: string, fields: FieldRules | undefined, pass: Pass): Redacted {
  const rules = fields && root === "input" ? coveringUnopened(fields, value) : fields;
  // Asked for their number, people answer with nothing else.
  const field = root === "text" && typeof value === "string" && MOBILE.test(value) ? PHONE : undefined;
  return walkField(value, field, rules && descend(treeOf(rules), root), pass) ?? { shown: value, whole: value };
}

/**
 * Both readable forms of a value whose own field name is `root` ("input", "output", "error", …). A form in which
 * nothing changed is `value` itself.
 */
export function redact(value: Json, root: string, fields?: FieldRules, found?: Found): Redacted {
  return run(value, root, fields, { found });
}

/** For text that may be an id or a reference. A message goes through `redact`, as "text". */
export function redactText(text: string, found?: Found): Redacted<string> {
  return redact(text, "", undefined, found) as Redacted<string>;
}

/** What the `contact` grant sees of evidence: e-mail, phone and address readable, all other personal data masked. */
export function uncoverContact(whole: Json, root: string, fields?: FieldRules): Json {
  return run(whole, root, fields, { uncovers: isContact }).shown;
}

/** What a client may send: each secret is replaced by a mark that holds `digest(secret)`. */
export function stripSecrets(
  value: Json,
  root: string,
  fields: FieldRules | undefined,
  digest: (secret: string) => string,
): Json {
  return run(value, root, fields, { digest }).whole;
}
