import { lineStarts, positionAt, type Range } from "../diagnostics/source.js";

/** A line of a source file, or a part of a very long one, with the offsets in `text` of the span to point at. */
export interface SnippetLine {
  readonly number: number;
  readonly text: string;
  readonly from: number;
  readonly to: number;
}

const MOST_LINES = 6;
const LONGEST_LINE = 200;
const LEAD_IN = 60;

/** The first few lines that a range touches. */
export function snippetLines(range: Range): SnippetLine[] {
  const starts = lineStarts(range.file);
  const first = positionAt(range.file, range.start).line;
  const lines: SnippetLine[] = [];
  for (let number = first; number < first + MOST_LINES; number++) {
    const start = starts[number - 1];
    if (start === undefined || (number > first && start >= range.end)) break;
    const end = (starts[number] ?? range.file.text.length + 1) - 1;
    const text = range.file.text.slice(start, range.file.text[end - 1] === "\r" ? end - 1 : end);
    const within = (offset: number): number => Math.min(Math.max(offset - start, 0), text.length);
    lines.push(clipped({ number, text, from: within(range.start), to: within(range.end) }));
  }
  return lines;
}

function clipped(line: SnippetLine): SnippetLine {
  if (line.text.length <= LONGEST_LINE) return line;
  const start = Math.max(line.from - LEAD_IN, 0);
  const end = start + LONGEST_LINE;
  const lead = start > 0 ? "…" : "";
  return {
    number: line.number,
    text: lead + line.text.slice(start, end) + (end < line.text.length ? "…" : ""),
    from: lead.length + line.from - start,
    to: lead.length + Math.min(line.to, end) - start,
  };
}

const BLOCK_HEADER = /^([A-Za-z_][\w-]*(?: +"[^"\n]*"| +[\w-]+)*) *\{/;
const FURTHEST_HEADER = 2000;

/** The header of the top-level block around a range, such as `resource "a" "b"`, where indentation shows it. */
export function enclosingBlock(range: Range): string | undefined {
  const starts = lineStarts(range.file);
  const { line } = positionAt(range.file, range.start);
  for (let number = line; number > Math.max(line - FURTHEST_HEADER, 0); number--) {
    const start = starts[number - 1] ?? 0;
    const text = range.file.text.slice(start, start + LONGEST_LINE);
    if (/^[\s#/]/.test(text)) continue;
    return BLOCK_HEADER.exec(text)?.[1];
  }
  return undefined;
}
