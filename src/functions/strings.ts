import { ArgumentError, type FunctionDefinition } from "../hcl/scope.js";
import { BOOL, STRING } from "../values/type.js";
import { boolValue, isWhollyKnown, type SequenceValue, stringValue, type Value } from "../values/value.js";
import {
  define,
  defineVariadic,
  type Family,
  integer,
  list,
  pending,
  STRING_LIST,
  stringList,
  text,
  textFunction,
  textsOf,
  value,
} from "./define.js";
import { countGraphemes, graphemes, sliceGraphemes } from "./graphemes.js";
import { lowerCase, titleCase, upperCase } from "./letter-case.js";
import { checkElementCount, checkTextLength, joinWithinLimit } from "./limits.js";
import { replaceMatches } from "./regex.js";

const WHITE_SPACE = /\p{White_Space}/u;

function withText(name: string, transform: (input: string, other: string) => string): FunctionDefinition {
  return define([text("str"), text(name)], STRING, (input, other) => stringValue(transform(input, other)));
}

function predicate(name: string, test: (input: string, other: string) => boolean): FunctionDefinition {
  return define([text("str"), text(name)], BOOL, (input, other) => boolValue(test(input, other)));
}

function trimEnd(input: string, unwanted: (char: string) => boolean): string {
  let end = input.length;
  while (end > 0) {
    const width = (input.codePointAt(end - 2) ?? 0) > 0xffff ? 2 : 1;
    if (!unwanted(input.slice(end - width, end))) break;
    end -= width;
  }
  return input.slice(0, end);
}

function trim(input: string, unwanted: (char: string) => boolean): string {
  let start = 0;
  for (const char of input) {
    if (!unwanted(char)) break;
    start += char.length;
  }
  return trimEnd(input.slice(start), unwanted);
}

function substring(input: string, offset: number, length: number): Value {
  const start = offset < 0 ? Math.max(0, countGraphemes(input) + offset) : offset;
  // Terraform reads a length of zero as "to the end" when the offset is negative.
  const toEnd = length < 0 || (length === 0 && offset < 0);
  return stringValue(sliceGraphemes(input, start, toEnd ? undefined : start + length));
}

function startsWith(input: Value, prefix: string): Value {
  if (input.kind === "string") return boolValue(input.value.startsWith(prefix));
  const known = (input.kind === "unknown" && input.refinements.prefix) || "";
  return known.length >= prefix.length ? boolValue(known.startsWith(prefix)) : pending(BOOL);
}

function split(separator: string, input: string): Value {
  const parts = separator === "" ? [...input] : input.split(separator);
  checkElementCount(parts.length);
  return stringList(parts);
}

function join(separator: string, lists: readonly SequenceValue[]): Value {
  if (lists.length === 0) throw new ArgumentError("at least one list is required");
  if (!lists.every(isWhollyKnown)) return pending(STRING);
  return stringValue(
    joinWithinLimit(
      lists.flatMap(({ items }, at) => textsOf(items, at + 1)),
      separator,
    ),
  );
}

function indent(spaces: number, input: string): Value {
  if (spaces < 0) throw new ArgumentError("the number of spaces must not be negative", 0);
  checkTextLength(spaces);
  return stringValue(joinWithinLimit(input.split("\n"), `\n${" ".repeat(spaces)}`));
}

function replace(input: string, search: string, replacement: string): Value {
  if (search.length > 1 && search.startsWith("/") && search.endsWith("/")) {
    return stringValue(replaceMatches(input, search.slice(1, -1), replacement));
  }
  return stringValue(joinWithinLimit(search === "" ? ["", ...input, ""] : input.split(search), replacement));
}

export const STRING_FUNCTIONS: Family = {
  chomp: textFunction("str", (input) => trimEnd(input, (char) => char === "\n" || char === "\r")),
  endswith: predicate("suffix", (input, suffix) => input.endsWith(suffix)),
  indent: define([integer("spaces"), text("str")], STRING, indent),
  join: defineVariadic([text("separator")], list("lists", STRING), STRING, join),
  lower: textFunction("str", lowerCase),
  replace: define([text("str"), text("substr"), text("replace")], STRING, replace),
  split: define([text("separator"), text("str")], STRING_LIST, split),
  startswith: define([value("str", STRING, { allowUnknown: true }), text("prefix")], BOOL, startsWith),
  strcontains: predicate("substr", (input, part) => input.includes(part)),
  strrev: textFunction("str", (input) => graphemes(input).reverse().join("")),
  substr: define([text("str"), integer("offset"), integer("length")], STRING, substring),
  title: textFunction("str", titleCase),
  trim: withText("cutset", (input, cutset) => trim(input, (char) => cutset.includes(char))),
  trimprefix: withText("prefix", (input, prefix) => (input.startsWith(prefix) ? input.slice(prefix.length) : input)),
  trimspace: textFunction("str", (input) => trim(input, (char) => WHITE_SPACE.test(char))),
  trimsuffix: withText("suffix", (input, suffix) =>
    input.endsWith(suffix) ? input.slice(0, input.length - suffix.length) : input,
  ),
  upper: textFunction("str", upperCase),
};
