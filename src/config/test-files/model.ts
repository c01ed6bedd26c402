import type { Range } from "../../diagnostics/source.js";
import type { Expression } from "../../hcl/ast.js";
import type { InstanceAddress, Target } from "../addresses.js";
import type { Condition, ProviderBlock, ProviderReference, Variable } from "../model.js";

/** When made-up values become known. */
export type MockStage = "plan" | "apply";

/** What a test gives for the computed attributes of an object, or for the outputs of a module. */
export interface MockValues {
  readonly values: Expression | undefined;
  readonly during: MockStage | undefined;
}

/** An `override_resource`, `override_data` or `override_module` block. */
export interface Override extends MockValues {
  /** Any step without a key stands for all of its instances. */
  readonly target: Target;
  readonly range: Range;
}

export interface Mock {
  readonly during: MockStage | undefined;
  /** By `mockedType`. */
  readonly defaults: ReadonlyMap<string, MockValues>;
  readonly overrides: readonly Override[];
  /** A folder of further defaults and overrides. */
  readonly source?: { readonly directory: string; readonly range: Range } | undefined;
}

/** A `provider` block, or a `mock_provider` block, whose body is then empty. */
export interface TestProvider extends ProviderBlock {
  readonly mock?: Mock | undefined;
}

export interface RunPlanOptions {
  readonly mode: "normal" | "refresh-only";
  readonly refresh: boolean;
  readonly replace: readonly InstanceAddress[];
  readonly targets: readonly Target[];
}

export interface RunBlock {
  readonly name: string;
  readonly command: "plan" | "apply";
  readonly planOptions: RunPlanOptions;
  readonly variables: ReadonlyMap<string, Expression>;
  /** What it runs in place of the working folder's configuration. */
  readonly module?:
    | { readonly source: string; readonly version: string | undefined; readonly range: Range }
    | undefined;
  /** By `name` or `name.alias` inside the module. */
  readonly providers: ReadonlyMap<string, ProviderReference>;
  readonly overrides: readonly Override[];
  readonly assertions: readonly Condition[];
  /** Addresses such as `var.size`, `check.health` and `aws_instance.web[0]`. */
  readonly expectedFailures: readonly { readonly address: string; readonly range: Range }[];
  readonly stateKey: string | undefined;
  readonly range: Range;
}

export interface TestFile {
  /** Relative to the working folder, with forward slashes. */
  readonly path: string;
  /** From `variable` blocks. */
  readonly declarations: ReadonlyMap<string, Variable>;
  /** From the `variables` block. */
  readonly variables: ReadonlyMap<string, Expression>;
  /** By `name` or `name.alias`. */
  readonly providers: ReadonlyMap<string, TestProvider>;
  readonly overrides: readonly Override[];
  readonly runs: readonly RunBlock[];
}

export function mockedType({ mode, type }: Pick<InstanceAddress, "mode" | "type">): string {
  return `${mode} ${type}`;
}
