import type { Range } from "../diagnostics/source.js";
import type { Value } from "../values/value.js";

export interface AttributeStep {
  readonly kind: "attribute";
  readonly name: string;
  readonly range: Range;
}

export interface IndexStep {
  readonly kind: "index";
  readonly key: Value;
  readonly range: Range;
}

export type TraversalStep = AttributeStep | IndexStep;

/** A name and the steps after it that need no evaluation, such as `var.zones[0]`. */
export interface Traversal {
  readonly root: string;
  readonly steps: readonly TraversalStep[];
  readonly range: Range;
}

export interface ComputedStep {
  readonly kind: "computed";
  readonly key: Expression;
  readonly range: Range;
}

export interface SplatStep {
  readonly kind: "splat";
  /** Applied to every element. */
  readonly each: readonly AccessStep[];
  readonly range: Range;
}

export type AccessStep = TraversalStep | ComputedStep | SplatStep;

interface Node<Kind extends string> {
  readonly kind: Kind;
  readonly range: Range;
}

/** A number, bool, null, or string with nothing to interpolate. */
export interface LiteralExpression extends Node<"literal"> {
  readonly value: Value;
}

export interface ReferenceExpression extends Node<"reference"> {
  readonly traversal: Traversal;
}

/** An object key written without quotes or parentheses: it stands for itself, not for a variable. */
export interface BareKeyExpression extends Node<"bareKey"> {
  readonly traversal: Traversal;
}

export interface AccessExpression extends Node<"access"> {
  readonly source: Expression;
  readonly steps: readonly AccessStep[];
}

/** `(x)`, or `"${x}"`, which also gives `x` unconverted. */
export interface GroupExpression extends Node<"group"> {
  readonly inner: Expression;
}

export interface TemplateExpression extends Node<"template"> {
  readonly parts: readonly Expression[];
}

/** A template's `for` directive. */
export interface RepeatExpression extends Node<"repeat"> {
  readonly loop: ForExpression;
}

export interface TupleExpression extends Node<"tuple"> {
  readonly items: readonly Expression[];
}

export interface Pair<Key extends Expression = Expression> {
  readonly key: Key;
  readonly value: Expression;
}

export interface ObjectExpression extends Node<"object"> {
  readonly pairs: readonly Pair[];
}

export interface ForExpression extends Node<"for"> {
  readonly keyName: string | undefined;
  readonly valueName: string;
  readonly collection: Expression;
  /** Present when the result is an object. */
  readonly key: Expression | undefined;
  readonly value: Expression;
  readonly grouped: boolean;
  readonly condition: Expression | undefined;
}

export interface CallExpression extends Node<"call"> {
  /** The whole name, such as `provider::aws::arn_parse`. */
  readonly name: string;
  readonly nameRange: Range;
  readonly args: readonly Expression[];
  /** The last argument is followed by `...`. */
  readonly expandLast: boolean;
}

export interface UnaryExpression extends Node<"unary"> {
  readonly operator: "-" | "!";
  readonly operand: Expression;
}

export type BinaryOperator = "||" | "&&" | "==" | "!=" | "<" | "<=" | ">" | ">=" | "+" | "-" | "*" | "/" | "%";

export interface Operation {
  readonly operator: BinaryOperator;
  readonly operand: Expression;
}

/** Operations applied from left to right. Kept flat, so that a long chain is not a deep tree. */
export interface BinaryExpression extends Node<"binary"> {
  readonly first: Expression;
  readonly operations: readonly Operation[];
}

export interface Branch {
  readonly condition: Expression;
  readonly result: Expression;
}

/** `a ? b : c ? d : e`, kept flat for the same reason. */
export interface ConditionalExpression extends Node<"conditional"> {
  readonly branches: readonly Branch[];
  readonly otherwise: Expression;
}

/** Text, a template or a reference, depending on where it is used. */
export interface JsonString extends Node<"jsonString"> {
  readonly text: string;
}

/** A value, a body or a set of block labels, depending on where it is used. */
export interface JsonObject extends Node<"jsonObject"> {
  readonly pairs: readonly Pair<JsonString>[];
}

export type Expression =
  | LiteralExpression
  | ReferenceExpression
  | BareKeyExpression
  | AccessExpression
  | GroupExpression
  | TemplateExpression
  | RepeatExpression
  | TupleExpression
  | ObjectExpression
  | ForExpression
  | CallExpression
  | UnaryExpression
  | BinaryExpression
  | ConditionalExpression
  | JsonString
  | JsonObject;

export interface Attribute {
  readonly name: string;
  readonly expression: Expression;
  readonly nameRange: Range;
  readonly range: Range;
}

export interface Block {
  readonly type: string;
  readonly labels: readonly string[];
  readonly labelRanges: readonly Range[];
  readonly body: Body;
  /** The header: the type and labels. */
  readonly range: Range;
}

export interface NativeBody extends Node<"native"> {
  readonly attributes: readonly Attribute[];
  readonly blocks: readonly Block[];
}

/** Only a schema can tell which of its properties are arguments and which are blocks. */
export interface JsonBody extends Node<"json"> {
  readonly properties: readonly Pair<JsonString>[];
}

export interface OverriddenBody extends Node<"overridden"> {
  readonly base: Body;
  readonly override: Body;
}

export type Body = NativeBody | JsonBody | OverriddenBody;
