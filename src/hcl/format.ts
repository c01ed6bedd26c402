import { failOnErrors } from "../diagnostics/diagnostic.js";
import { type Range, type SourceFile, textOf } from "../diagnostics/source.js";
import type { Attribute, Block, Body, Expression } from "./ast.js";
import { formatText } from "./layout.js";
import { parseNativeFile } from "./parse.js";
import { quoteString } from "./write.js";

interface Edit {
  readonly range: Range;
  readonly text: string;
}

/** How Terraform 0.11 spelled a variable's type, and how it is spelled now. */
const LEGACY_TYPES = new Map([
  ['"string"', "string"],
  ['"list"', "list(string)"],
  ['"map"', "map(string)"],
  ["list", "list(any)"],
  ["map", "map(any)"],
  ["set", "set(any)"],
]);

/** A file of native syntax in the canonical style. Throws if it has a syntax error. */
export function formatFile(file: SourceFile): string {
  const { body, diagnostics } = parseNativeFile(file);
  failOnErrors(diagnostics);
  const edits: Edit[] = [];
  modernize(body, undefined, edits);
  return formatText(applyEdits(file.text, edits));
}

function modernize(body: Body, topLevelType: string | undefined, edits: Edit[], isFile = true): void {
  if (body.kind !== "native") return;
  for (const attribute of body.attributes) {
    const text = modernValue(attribute, topLevelType);
    if (text !== undefined) edits.push({ range: attribute.expression.range, text });
  }
  for (const block of body.blocks) {
    const edit = quotedLabels(block);
    if (edit) edits.push(edit);
    modernize(block.body, isFile ? block.type : undefined, edits, false);
  }
}

function modernValue({ name, expression }: Attribute, topLevelType: string | undefined): string | undefined {
  const isVariableType = topLevelType === "variable" && name === "type";
  return isVariableType ? LEGACY_TYPES.get(textOf(expression.range)) : unwrapped(expression);
}

/** `"${x}"` becomes `x`, in parentheses if it spans lines. */
function unwrapped(expression: Expression): string | undefined {
  const text = textOf(expression.range);
  if (expression.kind !== "group" || !text.startsWith('"')) return undefined;
  const inner = text.replace(/^"\$\{~?|~?\}"$/g, "").trim();
  const isBare = inner.includes("\n") && !(inner.startsWith("(") && inner.endsWith(")"));
  return isBare ? `(${inner})` : inner;
}

function quotedLabels({ labels, labelRanges, range }: Block): Edit | undefined {
  const [first] = labelRanges;
  return first && { range: { ...range, start: first.start }, text: labels.map(quoteString).join(" ") };
}

function applyEdits(text: string, edits: readonly Edit[]): string {
  let result = "";
  let copied = 0;
  for (const edit of edits.toSorted((a, b) => a.range.start - b.range.start)) {
    result += text.slice(copied, edit.range.start) + edit.text;
    copied = edit.range.end;
  }
  return result + text.slice(copied);
}
