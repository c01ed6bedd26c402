import { join } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import { ROOT } from "../support/tools.js";

test("defineProvider infers types from the schema, and a wrong one does not compile", () => {
  const path = join(ROOT, "test/providers/fixtures/inference.ts");
  const program = ts.createProgram([path], {
    strict: true,
    noUncheckedIndexedAccess: true,
    target: ts.ScriptTarget.ES2023,
    module: ts.ModuleKind.NodeNext,
    types: [],
  });
  const file = program.getSourceFile(path);
  const errors = program.getSemanticDiagnostics(file).map(({ start = 0, messageText }) => ({
    line: (file?.getLineAndCharacterOfPosition(start).line ?? 0) + 1,
    message: ts.flattenDiagnosticMessageText(messageText, " "),
  }));
  expect(file).toBeDefined();
  expect(errors).toEqual([]);
});
