import { didYouMean } from "../diagnostics/suggest.js";
import { BOOL } from "../values/type.js";
import { FALSE, isSequence, isWhollyKnown, TRUE, unknownValue, type Value, withMarks } from "../values/value.js";
import type { CallExpression, Expression } from "./ast.js";
import { invoke } from "./call.js";
import { evaluateNode } from "./evaluate.js";
import { ANY_UNKNOWN, describeValue, type Problems, report, worded } from "./problems.js";
import { reuse } from "./reuse.js";
import { EMPTY_SCOPE, type Scope } from "./scope.js";

const CORE_NAMESPACE = "core::";

/** Their results depend on more than their arguments. Provider functions are left out of reuse too. */
const NEVER_REUSED = new Set(["templatefile", "templatestring"]);

export function evaluateCall(node: CallExpression, scope: Scope, problems: Problems): Value {
  if (scope === EMPTY_SCOPE) {
    return report(problems, "Function calls not allowed", "This value must be a constant.", node.nameRange);
  }
  const name = node.name.startsWith(CORE_NAMESPACE) ? node.name.slice(CORE_NAMESPACE.length) : node.name;
  if (name === "try" || name === "can") {
    const args = node.expandLast ? expandedExpressions(node, scope, problems) : node.args;
    return args ? (name === "try" ? evaluateTry : evaluateCan)(node, args, scope, problems) : ANY_UNKNOWN;
  }
  const definition = scope.function(node.name) ?? (name.includes("::") ? undefined : scope.function(name));
  if (!definition) {
    const suggestion = (): string => didYouMean(name, [...scope.functionNames(), "try", "can"]);
    const detail = (): string => `There is no function named "${node.name}".${suggestion()}`;
    return report(problems, "Call to unknown function", detail, node.nameRange);
  }
  const start = problems.length;
  const args = evaluateArguments(node, scope, problems);
  if (!args || problems.length > start) return ANY_UNKNOWN;
  const work = (): Value => invoke({ name, definition, args, range: node.range, written: node.args }, problems);
  return NEVER_REUSED.has(name) || name.includes("::") ? work() : reuse(node, definition, args, problems, work);
}

function evaluateArguments(node: CallExpression, scope: Scope, problems: Problems): Value[] | undefined {
  if (!node.expandLast) return node.args.map((arg) => evaluateNode(arg, scope, problems));
  const expanded = expandLast(node, scope, problems);
  return expanded && [...node.args.slice(0, -1).map((arg) => evaluateNode(arg, scope, problems)), ...expanded];
}

/** Undefined when the number of arguments is not known. */
function expandLast({ args }: CallExpression, scope: Scope, problems: Problems): Value[] | undefined {
  const last = args.at(-1) as Expression;
  const value = evaluateNode(last, scope, problems);
  if (isSequence(value)) return value.items.map((item) => withMarks(item, value.marks));
  if (value.kind === "unknown" && ["dynamic", "list", "set", "tuple"].includes(value.type.kind)) return undefined;
  const detail = (): string => `"..." needs a list, set or tuple, but this is ${describeValue(value)}.`;
  report(problems, "Invalid expanding argument", detail, last.range);
  return undefined;
}

function expandedExpressions(node: CallExpression, scope: Scope, problems: Problems): Expression[] | undefined {
  const literals = expandLast(node, scope, problems)?.map(
    (value): Expression => ({ kind: "literal", value, range: node.range }),
  );
  return literals && [...node.args.slice(0, -1), ...literals];
}

function evaluateTry(node: CallExpression, args: readonly Expression[], scope: Scope, problems: Problems): Value {
  const failures: Problems = [];
  for (const arg of args) {
    const start = failures.length;
    const value = evaluateNode(arg, scope, failures);
    // An unknown part could still fail once it is known, and another argument be chosen.
    if (failures.length === start) return isWhollyKnown(value) ? value : ANY_UNKNOWN;
  }
  const detail = (): string => {
    const reasons = worded(failures).map(({ summary, detail }) => `\n- ${detail ?? summary}`);
    return args.length === 0
      ? "try() needs at least one argument."
      : `Every argument of try() failed:${reasons.join("")}`;
  };
  return report(problems, "Error in function call", detail, node.range);
}

function evaluateCan(node: CallExpression, args: readonly Expression[], scope: Scope, problems: Problems): Value {
  const [arg] = args;
  if (!arg || args.length > 1)
    return report(problems, "Error in function call", "can() takes one argument.", node.range);
  const failures: Problems = [];
  const value = evaluateNode(arg, scope, failures);
  if (failures.length > 0) return FALSE;
  return isWhollyKnown(value) ? TRUE : unknownValue(BOOL);
}
