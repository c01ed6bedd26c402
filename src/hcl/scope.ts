import type { Type } from "../values/type.js";
import type { Value } from "../values/value.js";

/** The names that an expression can see. */
export interface Scope {
  variable(name: string): Value | undefined;
  /** Takes the whole name, such as `provider::aws::arn_parse`. */
  function(name: string): FunctionDefinition | undefined;
  /** For "did you mean". */
  functionNames(): Iterable<string>;
}

/** The caller converts each argument to `type`, and deals with whatever the parameter does not allow. */
export interface Parameter {
  readonly name: string;
  readonly type: Type;
  /** Otherwise null is an error. */
  readonly allowNull?: boolean;
  /** Otherwise an unknown argument gives an unknown result with no call. Unknowns inside it always pass. */
  readonly allowUnknown?: boolean;
  /** Otherwise marks are taken off at every depth and put on the result. */
  readonly allowMarked?: boolean;
}

export interface FunctionDefinition {
  readonly parameters: readonly Parameter[];
  readonly variadic?: Parameter;
  /** A function here may see unknown arguments, and may throw `ArgumentError`. */
  readonly returns: Type | ((args: readonly Value[]) => Type);
  /** Otherwise an unknown result is refined as not null. */
  readonly mayReturnNull?: boolean;
  /** Throws `ArgumentError` for a caller's mistake. A template takes its functions from `caller`. */
  call(args: readonly Value[], returnType: Type, caller: Scope): Value;
}

/** A call that cannot succeed. The evaluator adds the function's name and the place. */
export class ArgumentError extends Error {
  /** Which argument is at fault, if one is. */
  readonly index: number | undefined;

  constructor(message: string, index?: number) {
    // try() and can() provoke these by the thousand, and nobody reads their stacks.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    super(message);
    Error.stackTraceLimit = stackTraceLimit;
    this.index = index;
  }
}

export function childScope(parent: Scope, variables: ReadonlyMap<string, Value>): Scope {
  return {
    variable: (name) => variables.get(name) ?? parent.variable(name),
    function: (name) => parent.function(name),
    functionNames: () => parent.functionNames(),
  };
}

/** For constants: no variables and no functions. With this scope, JSON strings are plain text, not templates. */
export const EMPTY_SCOPE: Scope = {
  variable: () => undefined,
  function: () => undefined,
  functionNames: () => [],
};
