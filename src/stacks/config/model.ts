import type { ProviderSource } from "../../config/addresses.js";
import type { Local, ModuleTree, Output, ProviderName, ProviderRequirement, Variable } from "../../config/model.js";
import type { Range } from "../../diagnostics/source.js";
import type { Body, Expression } from "../../hcl/ast.js";
import type { StackStep } from "../addresses.js";

/** One folder's component files, with the modules and stacks that they name. */
export interface StackConfig {
  readonly requiredProviders: ReadonlyMap<string, ProviderRequirement>;
  readonly variables: ReadonlyMap<string, Variable>;
  /** By what expressions call them, such as `local.name` or `provider.aws.main`. Variables are not among them. */
  readonly declarations: ReadonlyMap<string, Declaration>;
  readonly outputs: readonly Output[];
  readonly removals: readonly RemovedBlock[];
}

export type Declaration = ({ readonly kind: "local" } & Local) | ProviderBlock | CallBlock;

export interface ProviderBlock {
  readonly kind: "provider";
  /** Such as `provider.aws.main`. */
  readonly name: string;
  readonly source: ProviderSource;
  readonly forEach: Expression | undefined;
  readonly config: Body;
  readonly range: Range;
}

interface Call {
  readonly name: string;
  readonly forEach: Expression | undefined;
  readonly inputs: Expression | undefined;
  /** References to components and stacks. */
  readonly dependsOn: readonly Expression[];
  readonly range: Range;
}

export interface ComponentBlock extends Call {
  readonly kind: "component";
  readonly tree: ModuleTree;
  readonly providers: readonly PassedProvider[];
}

export interface StackBlock extends Call {
  readonly kind: "stack";
  readonly stack: StackConfig;
}

export type CallBlock = ComponentBlock | StackBlock;

/** One entry of a `providers` argument, under the name that the module knows it by. */
export interface PassedProvider extends ProviderName {
  readonly expression: Expression;
}

export interface RemovedBlock {
  readonly from: readonly StackStep<Expression>[];
  readonly destroy: boolean;
  /** Stands in for the block that is gone. */
  readonly call: CallBlock;
}

export function isCall(declaration: Declaration | undefined): declaration is CallBlock {
  return declaration?.kind === "component" || declaration?.kind === "stack";
}

/** A stack's own component and stack blocks, and the stand-ins of its removed blocks. */
export function callsOf({ declarations, removals }: StackConfig): CallBlock[] {
  return [...[...declarations.values()].filter(isCall), ...removals.map(({ call }) => call)];
}

/** A stack and all those that it embeds. */
export function stacksIn(stack: StackConfig): StackConfig[] {
  return [stack, ...callsOf(stack).flatMap((call) => (call.kind === "stack" ? stacksIn(call.stack) : []))];
}

export function modulesIn(root: StackConfig): ModuleTree[] {
  const calls = stacksIn(root).flatMap(callsOf);
  return [...new Set(calls.flatMap((call) => (call.kind === "component" ? [call.tree] : [])))];
}
