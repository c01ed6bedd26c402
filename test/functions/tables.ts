import { expect, test } from "vitest";
import { DiagnosticError } from "../../src/diagnostics/diagnostic.js";
import type { FunctionContext } from "../../src/functions/library.js";
import { show, valueFrom } from "../values/notation.js";

export function gives(rows: [expression: string, result: string][], context?: Partial<FunctionContext>) {
  test.each(rows)("%s gives %s", (expression, result) => {
    expect(show(valueFrom(expression, context))).toBe(result);
  });
}

export function refuses(rows: [expression: string, reason: string][], context?: Partial<FunctionContext>) {
  test.each(rows)("%s is refused: %s", (expression, reason) => {
    expect(() => valueFrom(expression, context)).toThrow(DiagnosticError);
    expect(() => valueFrom(expression, context)).toThrow(reason);
  });
}
