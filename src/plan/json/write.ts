/** JSON text to be written as it is, such as a number with more digits than a float holds. */
export class RawJson {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** A part of a document before it is written. Keys that users chose are in Maps, and undefined fields are left out. */
export type Draft<T> = T extends readonly (infer Item)[]
  ? readonly Draft<Item>[]
  : T extends object
    ? string extends keyof T
      ? ReadonlyMap<string, Draft<T[keyof T]>>
      : { readonly [Key in keyof T]: Draft<T[Key]> | (undefined extends T[Key] ? undefined : never) }
    : T;

/** Like `JSON.stringify`, but also takes `RawJson` and Maps, and ends the text with a newline. */
export function writeJson(data: unknown, indent = ""): string {
  return `${write(data, indent, indent && "\n")}\n`;
}

function write(data: unknown, indent: string, margin: string): string {
  if (typeof data !== "object" || data === null) return JSON.stringify(data);
  if (data instanceof RawJson) return data.text;
  const inner = margin + indent;
  if (Array.isArray(data)) {
    const items = data.map((item) => write(item, indent, inner));
    return items.length === 0 ? "[]" : `[${inner}${items.join(`,${inner}`)}${margin}]`;
  }
  const fields: string[] = [];
  for (const [key, field] of data instanceof Map ? data : Object.entries(data)) {
    if (field !== undefined) fields.push(`${JSON.stringify(key)}:${indent && " "}${write(field, indent, inner)}`);
  }
  return fields.length === 0 ? "{}" : `{${inner}${fields.join(`,${inner}`)}${margin}}`;
}

/** The documents leave out empty lists and maps. */
export function unlessEmpty<T extends readonly unknown[] | ReadonlyMap<string, unknown>>(items: T): T | undefined {
  return ("size" in items ? items.size : items.length) > 0 ? items : undefined;
}

export function mapEntries<From, To>(
  entries: Iterable<readonly [string, From]>,
  change: (value: From, key: string) => To,
): Map<string, To> {
  const changed = new Map<string, To>();
  for (const [key, value] of entries) changed.set(key, change(value, key));
  return changed;
}
