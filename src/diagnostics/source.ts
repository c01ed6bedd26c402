/** A file's name as users should see it, and its text without a byte order mark. */
export interface SourceFile {
  readonly name: string;
  readonly text: string;
}

/** A span of a file, in UTF-16 offsets. Lines and columns are worked out only when shown. */
export interface Range {
  readonly file: SourceFile;
  readonly start: number;
  readonly end: number;
}

/** Counted from 1. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

const lineStartsByFile = new WeakMap<SourceFile, readonly number[]>();

/** The offset at which each line begins. */
export function lineStarts(file: SourceFile): readonly number[] {
  const cached = lineStartsByFile.get(file);
  if (cached) return cached;
  const starts = [0];
  for (let at = file.text.indexOf("\n"); at >= 0; at = file.text.indexOf("\n", at + 1)) starts.push(at + 1);
  lineStartsByFile.set(file, starts);
  return starts;
}

/** Counted from 1. */
export function lineAt(file: SourceFile, offset: number): number {
  const starts = lineStarts(file);
  let low = 0;
  let high = starts.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((starts[middle] ?? 0) <= offset) low = middle;
    else high = middle - 1;
  }
  return low + 1;
}

export function positionAt(file: SourceFile, offset: number): Position {
  const line = lineAt(file, offset);
  return { line, column: [...file.text.slice(lineStarts(file)[line - 1], offset)].length + 1 };
}

/** Such as `main.tf line 12`. */
export function describePlace(range: Range): string {
  return `${range.file.name} line ${positionAt(range.file, range.start).line}`;
}

export function textOf(range: Range): string {
  return range.file.text.slice(range.start, range.end);
}

export function spanning(first: Range, last: Range): Range {
  return { file: first.file, start: first.start, end: last.end };
}
