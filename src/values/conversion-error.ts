import { formatPath, type Path, type PathStep } from "./path.js";

/** A value, or its encoding, that does not fit a type. The message never quotes the value. */
export class ConversionError extends Error {
  override readonly name = "ConversionError";
  readonly path: Path;

  constructor(message: string, path: Path = []) {
    // `try` and `can` expect these by the thousand, and nobody reads their stacks.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    super(message);
    Error.stackTraceLimit = stackTraceLimit;
    this.path = path;
  }
}

/** Builds the path while an error unwinds, so that success pays nothing for it. */
export function beneath(step: PathStep, thrown: unknown): unknown {
  return thrown instanceof ConversionError ? new ConversionError(thrown.message, [step, ...thrown.path]) : thrown;
}

/** The message with its place, such as `at .ports[0]: a number is required`. */
export function explainConversion({ path, message }: ConversionError): string {
  return path.length === 0 ? message : `at ${formatPath(path)}: ${message}`;
}

export const MAX_VALUE_NESTING = 512;

export function checkNesting(depth: number): void {
  if (depth > MAX_VALUE_NESTING)
    throw new ConversionError(`the value is nested more than ${MAX_VALUE_NESTING} levels deep`);
}
