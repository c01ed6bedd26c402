import { didYouMean } from "../../diagnostics/suggest.js";
import { fromPlain } from "./plain.js";
import { typeOf } from "./shape.js";
import type { Attribute, Schema } from "./types.js";

// What the compiler would catch, for definitions in plain JavaScript. A misspelt `sensitive` must not pass unnoticed.

const ATTRIBUTE_OPTIONS: readonly (keyof Attribute)[] = [
  "type",
  "optional",
  "default",
  "computed",
  "stable",
  "forcesReplacement",
  "sensitive",
  "description",
];

export function checkOptions(
  where: string,
  options: object,
  allowed: readonly string[],
  requiredFunctions: readonly string[] = [],
): void {
  if (typeof options !== "object" || options === null) throw new TypeError(`${where} must be defined by an object`);
  const known = [...allowed, ...requiredFunctions];
  const stray = Object.keys(options).find((name) => !known.includes(name));
  if (stray !== undefined) throw new TypeError(`${where} has no option "${stray}".${didYouMean(stray, known)}`);
  const missing = requiredFunctions.find((name) => typeof Reflect.get(options, name) !== "function");
  if (missing !== undefined) throw new TypeError(`${where} needs a ${missing} function`);
}

export function checkSchema(owner: string, schema: Schema | undefined): void {
  if (!schema) throw new TypeError(`${owner} needs a schema`);
  for (const [name, attribute] of Object.entries(schema)) {
    const where = `${owner}.${name}`;
    checkOptions(where, attribute, ATTRIBUTE_OPTIONS);
    const type = typeOf(where, attribute.type);
    if (attribute.stable && !attribute.computed) throw new TypeError(`${where} is stable, so it must be computed`);
    if (attribute.default === undefined) continue;
    if (attribute.computed) throw new TypeError(`${where} cannot both be computed and have a default`);
    fromPlain(attribute.default, type, `the default of ${where}`);
  }
}
