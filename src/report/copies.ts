import type { BlockSchema } from "../providers/schema.js";
import { markedTexts, textsOf } from "../values/texts.js";
import { mapChildren } from "../values/transform.js";
import { deepMarks, isMapping, isSequence, SENSITIVE, type Value, withMarks } from "../values/value.js";
import { fingerprint } from "./diff/align.js";

/** A shorter secret is looked for only as a whole value, since it would turn up in other text by chance. */
const SHORTEST_EMBEDDED = 4;
/** Searching inside strings costs secrets times strings, so an object with more secrets has only these many sought. */
const MOST_EMBEDDED = 200;

/**
 * Providers copy arguments into computed attributes, as `terraform_data` does from `input` to `output`, and the
 * copies carry no mark. This finds them, so that they can be hidden when shown.
 */
export class Secrets {
  /** The secrets that `hideIn` has found copied into strings, leaving out those too short to trace further. */
  readonly copied = new Set<string>();
  readonly #texts = new Set<string>();
  readonly #embedded: string[] = [];
  /** Attributes with something sensitive in them, which a computed attribute may mirror part for part. */
  readonly #sources: Value[] = [];

  /** Takes every version of one object that will be shown together. */
  constructor(objects: readonly Value[]) {
    for (const object of objects) {
      if (!isMapping(object) || !holdsSecret(object)) continue;
      for (const attribute of object.entries.values()) {
        if (holdsSecret(attribute) && attribute.kind !== "null") this.#sources.push(attribute);
      }
      for (const text of markedTexts(object, SENSITIVE)) this.#add(text);
    }
  }

  /** The object with its copies marked as sensitive. */
  hideIn(object: Value, schema: BlockSchema | undefined): Value {
    if (this.#sources.length === 0 || !isMapping(object)) return object;
    return mapChildren(object, (child, step) => {
      const name = step.kind === "attribute" ? step.name : "";
      const attribute = schema?.attributes.get(name);
      const nested = schema?.blocks.get(name) ?? attribute?.nested;
      if (!nested || attribute?.computed) return attribute && !attribute.computed ? child : this.#hideComputed(child);
      if (nested.nesting === "single" || nested.nesting === "group") return this.hideIn(child, nested.block);
      return mapChildren(child, (item) => this.hideIn(item, nested.block));
    });
  }

  #add(text: string): void {
    if (text === "" || this.#texts.has(text)) return;
    this.#texts.add(text);
    if (text.length < SHORTEST_EMBEDDED || this.#embedded.length >= MOST_EMBEDDED) return;
    this.#embedded.push(...new Set([text, JSON.stringify(text).slice(1, -1)]));
  }

  #hideComputed(value: Value): Value {
    this.#noteCopies(value);
    return this.#hideTexts(this.#sources.reduce((hidden, source) => mirrorMarks(source, hidden), value));
  }

  #noteCopies(value: Value): void {
    if (value.marks & SENSITIVE) return;
    if (isSequence(value)) for (const item of value.items) this.#noteCopies(item);
    if (isMapping(value)) for (const child of value.entries.values()) this.#noteCopies(child);
    if (value.kind !== "string") return;
    for (const secret of this.#embedded) if (value.value.includes(secret)) this.copied.add(secret);
  }

  #hideTexts(value: Value): Value {
    if (value.marks & SENSITIVE) return value;
    const isCopy = (text: string): boolean =>
      this.#texts.has(text) || this.#embedded.some((secret) => text.includes(secret));
    if (textsOf(value).some(isCopy)) return withMarks(value, SENSITIVE);
    return mapChildren(value, (child) => this.#hideTexts(child));
  }
}

/** Marks each string that holds one of the secrets. */
export function hideContaining(value: Value, secrets: readonly string[]): Value {
  const sought = secrets.slice(0, MOST_EMBEDDED);
  const hide = (part: Value): Value => {
    if (part.kind !== "string") return mapChildren(part, hide);
    return sought.some((secret) => part.value.includes(secret)) ? withMarks(part, SENSITIVE) : part;
  };
  return hide(value);
}

function holdsSecret(value: Value): boolean {
  return (deepMarks(value) & SENSITIVE) !== 0;
}

/** Marks each part of `target` that equals a sensitive part at the same place in `source`. */
function mirrorMarks(source: Value | undefined, target: Value): Value {
  if (!source || !holdsSecret(source) || source.kind === "unknown") return target;
  if (source.marks & SENSITIVE) {
    return fingerprint(source) === fingerprint(target) ? withMarks(target, SENSITIVE) : target;
  }
  return mapChildren(target, (child, step) => {
    const key = step.kind === "attribute" ? step.name : "value" in step.key ? step.key.value : undefined;
    if (isMapping(source) && typeof key === "string") return mirrorMarks(source.entries.get(key), child);
    return isSequence(source) && typeof key === "number" ? mirrorMarks(source.items[key], child) : child;
  });
}
