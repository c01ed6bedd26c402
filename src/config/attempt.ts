import { type Diagnostic, DiagnosticError } from "../diagnostics/diagnostic.js";

export function report(diagnostics: Diagnostic[], found: readonly Diagnostic[]): void {
  for (const diagnostic of found) diagnostics.push(diagnostic);
}

/** Keeps a user's mistake for later, and lets a fault of Groundplan go on up. */
export function reportThrown(diagnostics: Diagnostic[], thrown: unknown): undefined {
  if (!(thrown instanceof DiagnosticError)) throw thrown;
  report(diagnostics, thrown.diagnostics);
  return undefined;
}

/** Gives undefined for work that fails, so that the caller can go on and find further mistakes. */
export function attempt<T>(diagnostics: Diagnostic[], work: () => T): T | undefined {
  try {
    return work();
  } catch (thrown) {
    return reportThrown(diagnostics, thrown);
  }
}

/** Drops repeats, as arise when one piece of text is used several times. */
export function distinct(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const seen = new Set<string>();
  return diagnostics.filter(({ summary, detail, range }) => {
    const key = JSON.stringify([summary, detail, range?.file.name, range?.start]);
    return !seen.has(key) && seen.add(key);
  });
}
