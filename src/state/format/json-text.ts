import type { ForeignFields } from "../model.js";

const STRING_OR_SPACE = /"[^"\\]*(?:\\.[^"\\]*)*"|\s+/g;
const LINE_BREAK = /\s*\n\s*/g;

/** Valid JSON has line breaks only between tokens, so they can go without a look at the strings. */
export function onOneLine(json: string): string {
  return json.includes("\n") ? json.replace(LINE_BREAK, "") : json;
}

function respell(token: string): string {
  if (!token.startsWith('"')) return "";
  return token.includes("\\") ? JSON.stringify(JSON.parse(token)) : token;
}

/** Ignores spacing and escapes, in which each tool has its own habits. */
export function sameJson(a: string, b: string): boolean {
  return a === b || a.replace(STRING_OR_SPACE, respell) === b.replace(STRING_OR_SPACE, respell);
}

/** Each as `"name": value`. */
export function foreignMembers(fields: ForeignFields | undefined): string[] {
  return fields ? Array.from(fields, ([name, json]) => `${JSON.stringify(name)}: ${onOneLine(json)}`) : [];
}
