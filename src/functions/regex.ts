import type { RE2JS } from "re2js";
import { ArgumentError } from "../hcl/scope.js";
import { DYNAMIC, listOf, objectOf, STRING, type Type, tupleOf } from "../values/type.js";
import { listValue, nullValue, objectValue, stringValue, tupleValue, type Value } from "../values/value.js";
import { define, type Family, ifUnknown, text } from "./define.js";
import { re2js } from "./libraries.js";
import { checkElementCount, checkTextLength } from "./limits.js";

interface Pattern {
  readonly compiled: RE2JS;
  readonly groupCount: number;
  readonly groupsByName: ReadonlyMap<string, number>;
}

interface Match {
  readonly start: number;
  readonly end: number;
  /** The whole match, then each group; null for one that took no part. */
  readonly groups: readonly (string | null)[];
}

const MAX_CACHED_PATTERNS = 256;
/** The same few patterns run for every instance of a resource. */
const patterns = new Map<string, Pattern>();

function compile(source: string, index: number): Pattern {
  const cached = patterns.get(source);
  if (cached) return cached;
  const { RE2JS, RE2JSSyntaxException } = re2js();
  try {
    const compiled = RE2JS.compile(source);
    const groupsByName = new Map(Object.entries<number>(compiled.namedGroups()));
    const pattern = { compiled, groupCount: compiled.groupCount(), groupsByName };
    if (patterns.size === MAX_CACHED_PATTERNS) patterns.clear();
    patterns.set(source, pattern);
    return pattern;
  } catch (thrown) {
    if (!(thrown instanceof RE2JSSyntaxException)) throw thrown;
    throw new ArgumentError(`the pattern is not a valid RE2 expression: ${thrown.getDescription()}`, index);
  }
}

/** An empty match right after another match does not count. */
function* matchesOf({ compiled, groupCount }: Pattern, input: string): Generator<Match> {
  const matcher = compiled.matcher(input);
  for (let from = 0, previousEnd = -1; from <= input.length && matcher.find(from); ) {
    const start = matcher.start();
    const end = matcher.end();
    if (end !== previousEnd) {
      yield { start, end, groups: Array.from({ length: groupCount + 1 }, (_, group) => matcher.group(group)) };
    }
    previousEnd = end;
    from = end > start ? end : end + ((input.codePointAt(end) ?? 0) > 0xffff ? 2 : 1);
  }
}

function matchType({ groupCount, groupsByName }: Pattern): Type {
  if (groupCount === 0) return STRING;
  if (groupsByName.size === 0) return tupleOf(new Array<Type>(groupCount).fill(STRING));
  if (groupsByName.size < groupCount) throw new ArgumentError("the pattern mixes named and unnamed groups", 0);
  return objectOf([...groupsByName.keys()].map((name) => [name, STRING]));
}

function matchValue({ groupsByName }: Pattern, type: Type, { groups }: Match): Value {
  const captures = groups.map((group) => (group === null ? nullValue(STRING) : stringValue(group)));
  if (type.kind === "string") return captures[0] as Value;
  if (type.kind === "tuple") return tupleValue(captures.slice(1));
  return objectValue([...groupsByName].map(([name, group]) => [name, captures[group] as Value]));
}

function typeForPattern(source: Value): Type {
  return source.kind === "string" ? matchType(compile(source.value, 0)) : DYNAMIC;
}

function firstMatch(source: string, input: string): Value {
  const pattern = compile(source, 0);
  const type = matchType(pattern);
  const [match] = matchesOf(pattern, input);
  if (match === undefined) throw new ArgumentError("the pattern matches no part of the string");
  return matchValue(pattern, type, match);
}

function allMatches(source: string, input: string): Value {
  const pattern = compile(source, 0);
  const type = matchType(pattern);
  const items: Value[] = [];
  for (const match of matchesOf(pattern, input)) checkElementCount(items.push(matchValue(pattern, type, match)));
  return listValue(type, items);
}

const GROUP_REFERENCE = /\$(?:\$|\{([\p{L}\p{Nd}_]+)\}|([\p{L}\p{Nd}_]+))/gu;
const GROUP_NUMBER = /^(?:0|[1-9]\d*)$/;

/** In `replacement`, `$1`, `$name` and `${name}` stand for groups, and `$$` for a dollar sign. */
export function replaceMatches(input: string, source: string, replacement: string): string {
  const pattern = compile(source, 1);
  let result = "";
  let copied = 0;
  for (const { start, end, groups } of matchesOf(pattern, input)) {
    const expanded = replacement.replace(GROUP_REFERENCE, (_, braced?: string, bare?: string) => {
      const name = braced ?? bare;
      if (name === undefined) return "$";
      return groups[GROUP_NUMBER.test(name) ? Number(name) : (pattern.groupsByName.get(name) ?? -1)] ?? "";
    });
    result += input.slice(copied, start) + expanded;
    checkTextLength(result.length);
    copied = end;
  }
  return result + input.slice(copied);
}

export const REGEX_FUNCTIONS: Family = {
  regex: define([text("pattern"), text("string")], ifUnknown(typeForPattern), firstMatch),
  regexall: define(
    [text("pattern"), text("string")],
    ifUnknown((source) => listOf(typeForPattern(source))),
    allMatches,
  ),
};
