import type { Range } from "./source.js";

export interface Diagnostic {
  readonly severity: "error" | "warning";
  readonly summary: string;
  readonly detail?: string | undefined;
  readonly range?: Range | undefined;
  /** The resource instance, or other object, that it is about. */
  readonly address?: string | undefined;
}

export function error(summary: string, detail?: string, range?: Range): Diagnostic {
  return { severity: "error", summary, detail, range };
}

export function warning(summary: string, detail?: string, range?: Range): Diagnostic {
  return { severity: "warning", summary, detail, range };
}

export function isError(diagnostic: Diagnostic): boolean {
  return diagnostic.severity === "error";
}

export function hasErrors(diagnostics: readonly Diagnostic[]): boolean {
  return diagnostics.some(isError);
}

/** Carries a user's mistake out of work that cannot go on. Any other exception is a fault of Groundplan. */
export class DiagnosticError extends Error {
  override readonly name = "DiagnosticError";
  readonly diagnostics: readonly Diagnostic[];

  constructor(diagnostics: readonly Diagnostic[]) {
    const first = diagnostics.find(isError) ?? diagnostics[0];
    super([first?.summary, first?.detail].filter(Boolean).join(": "));
    this.diagnostics = diagnostics;
  }
}

export function fail(summary: string, detail?: string, range?: Range): never {
  throw new DiagnosticError([error(summary, detail, range)]);
}

export function failOnErrors(diagnostics: readonly Diagnostic[]): void {
  if (hasErrors(diagnostics)) throw new DiagnosticError(diagnostics);
}

/** What to tell the user about anything that was thrown. */
export function diagnosticsOf(thrown: unknown): readonly Diagnostic[] {
  if (thrown instanceof DiagnosticError) return thrown.diagnostics;
  const cause = thrown instanceof Error ? thrown.message : String(thrown);
  return [
    error(
      "Internal error in Groundplan",
      `${cause}\n\nThis is a fault in Groundplan, not in your configuration or a provider. Please report it.`,
    ),
  ];
}
