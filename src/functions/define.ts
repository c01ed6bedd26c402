import { ArgumentError, type FunctionDefinition, type Parameter } from "../hcl/scope.js";
import { isInteger, type Num, toBigInt } from "../values/number.js";
import { DYNAMIC, listOf, NUMBER, STRING, type Type } from "../values/type.js";
import {
  type NumberValue,
  type SequenceValue,
  type StringValue,
  sequenceValue,
  stringValue,
  unknownValue,
  type Value,
} from "../values/value.js";

/** Functions by name. */
export type Family = Readonly<Record<string, FunctionDefinition>>;

/** A parameter, with the way from its argument to what the implementation works on. */
export interface Input<T> extends Parameter {
  read(argument: Value, index: number): T;
}

type Inputs<A extends unknown[]> = { readonly [K in keyof A]: Input<A[K]> };
type Allowances = Pick<Parameter, "allowNull" | "allowUnknown" | "allowMarked">;
type Returns = FunctionDefinition["returns"];

export const MARKED: Allowances = { allowMarked: true };
export const ANYTHING: Allowances = { allowNull: true, allowUnknown: true, allowMarked: true };
export const STRING_LIST = listOf(STRING);

export function value(name: string, type: Type = DYNAMIC, allowances: Allowances = {}): Input<Value> {
  return { name, type, ...allowances, read: (argument) => argument };
}

export function text(name: string): Input<string> {
  return { name, type: STRING, read: (argument) => (argument as StringValue).value };
}

export function number(name: string): Input<Num> {
  return { name, type: NUMBER, read: (argument) => (argument as NumberValue).value };
}

export function bigInteger(name: string): Input<bigint> {
  return { name, type: NUMBER, read: readWhole };
}

/** A whole number of 64 bits, rounded beyond 53: for counts and offsets, where so large a one is past the end anyway. */
export function integer(name: string): Input<number> {
  return { name, type: NUMBER, read: readInteger };
}

function readWhole(argument: Value, index: number): bigint {
  const n = (argument as NumberValue).value;
  if (!isInteger(n)) throw new ArgumentError("a whole number is required", index);
  return toBigInt(n);
}

export function readInteger(argument: Value, index: number): number {
  if (argument.kind === "number" && typeof argument.value === "number") return argument.value;
  const n = readWhole(argument, index);
  if (BigInt.asIntN(64, n) !== n) throw new ArgumentError("the number does not fit in 64 bits", index);
  return Number(n);
}

export function list(name: string, element: Type = DYNAMIC, allowances: Allowances = {}): Input<SequenceValue> {
  return { name, type: listOf(element), ...allowances, read: (argument) => argument as SequenceValue };
}

export function define<A extends unknown[]>(
  parameters: Inputs<A>,
  returns: Returns,
  implementation: (...args: A) => Value,
): FunctionDefinition {
  return { parameters, returns, call: (args) => implementation(...readFixed(parameters, args)) };
}

/** The implementation gets the remaining arguments as one array, last. */
export function defineVariadic<A extends unknown[], R>(
  parameters: Inputs<A>,
  variadic: Input<R>,
  returns: Returns,
  implementation: (...args: NoInfer<[...A, R[]]>) => Value,
): FunctionDefinition {
  const call = (args: readonly Value[]): Value => {
    const rest: R[] = [];
    for (let at = parameters.length; at < args.length; at++) rest.push(variadic.read(args[at] as Value, at));
    return implementation(...readFixed(parameters, args), rest);
  };
  return { parameters, variadic, returns, call };
}

function readFixed<A extends unknown[]>(parameters: Inputs<A>, args: readonly Value[]): A {
  return parameters.map((parameter, at) => parameter.read(args[at] as Value, at)) as A;
}

export function textFunction(name: string, transform: (input: string) => string): FunctionDefinition {
  return define([text(name)], STRING, (input) => stringValue(transform(input)));
}

export function nullable(definition: FunctionDefinition): FunctionDefinition {
  return { ...definition, mayReturnNull: true };
}

/** A return type that is worked out only when an unknown argument stops the call from giving it. */
export function ifUnknown(typeOf: (first: Value, ...rest: Value[]) => Type): Returns {
  return (args) => (args.some(({ kind }) => kind === "unknown") ? typeOf(args[0] as Value, ...args.slice(1)) : DYNAMIC);
}

export function pending(type: Type): Value {
  return unknownValue(type, type.kind === "dynamic" ? {} : { notNull: true });
}

export function stringList(items: readonly string[]): Value {
  return sequenceValue("list", STRING_LIST, items.map(stringValue));
}

/** The text of each of some known strings. */
export function textsOf(items: readonly Value[], index: number): string[] {
  return items.map((item, at) => {
    if (item.kind !== "string") throw new ArgumentError(`element ${at} is null, but a string is required`, index);
    return item.value;
  });
}
