// All that `import "groundplan"` gives. Each name is a promise, which api/groundplan.d.ts records: see "npm run api".
export { type Diagnostic, DiagnosticError, type SourceLocation } from "./diagnostics/diagnostic.js";
export type { Cause, CauseKind, Explanation } from "./plan/why/model.js";
export type { ApplyOptions } from "./project/applying.js";
export type * from "./project/data/types.js";
export type { InitOptions, InitResult } from "./project/init.js";
export type { BackendDescription, ProjectOptions, RunOptions } from "./project/options.js";
export type { PlanOptions } from "./project/planning.js";
export { Project } from "./project/project.js";
export { defineProvider } from "./providers/define/define.js";
export { serveProvider } from "./providers/define/main.js";
export type {
  Attributes,
  Inputs,
  ProviderDefinition,
  ResourceDefinition,
  Schema,
} from "./providers/define/types.js";
export { Stack } from "./stacks/stack.js";
export type * from "./stacks/types.js";
