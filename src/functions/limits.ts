import { MAX_ELEMENTS, MAX_TEXT_LENGTH } from "../hcl/limits.js";
import { ArgumentError } from "../hcl/scope.js";

export function checkTextLength(length: number): void {
  if (length > MAX_TEXT_LENGTH) {
    throw new ArgumentError(`the result would pass the limit of ${MAX_TEXT_LENGTH.toLocaleString("en")} characters`);
  }
}

export function checkElementCount(count: number): void {
  if (count > MAX_ELEMENTS) {
    throw new ArgumentError(`the result would pass the limit of ${MAX_ELEMENTS.toLocaleString("en")} elements`);
  }
}

export function joinWithinLimit(parts: readonly string[], separator: string): string {
  checkTextLength(parts.reduce((length, part) => length + part.length + separator.length, -separator.length));
  return parts.join(separator);
}
