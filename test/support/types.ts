import { join } from "node:path";
import ts from "typescript";
import { ROOT } from "./tools.js";

/** What a strict compiler says of these files. */
export function typeErrors(paths: readonly string[]): string[] {
  const program = ts.createProgram(paths, {
    strict: true,
    noUncheckedIndexedAccess: true,
    target: ts.ScriptTarget.ES2023,
    module: ts.ModuleKind.NodeNext,
    lib: ["lib.es2023.d.ts"],
    types: ["node"],
    typeRoots: [join(ROOT, "node_modules/@types")],
  });
  const host = { getCanonicalFileName: (name: string) => name, getCurrentDirectory: () => "/", getNewLine: () => "\n" };
  return paths.flatMap((path) => {
    const file = program.getSourceFile(path);
    if (!file) return [`${path} is missing`];
    const found = [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)];
    return found.map((diagnostic) => ts.formatDiagnostic(diagnostic, host));
  });
}
