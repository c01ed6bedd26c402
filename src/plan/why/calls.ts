import { getOrAdd } from "../../evaluate/maps.js";
import { builtInName } from "../../hcl/analyze.js";
import type { CallExpression, Expression } from "../../hcl/ast.js";
import { isMapping, isSequence, type Value } from "../../values/value.js";
import { keyOf, traceElement, within } from "./access.js";
import { trace, traceOperands } from "./expressions.js";
import { type Lead, loosened, origin, type Question } from "./leads.js";
import { EVERY, itemsOf, membersOf, partAt, type Route } from "./parts.js";
import type { Site } from "./site.js";

const IMPURE = new Set(["timestamp", "plantimestamp", "uuid", "bcrypt"]);
const READS_FILES = /^(file|templatefile$)/;

/** Follows a question to the argument that supplies that part of the result. Undefined where it can't tell. */
type Passage = (args: readonly [Expression, ...Expression[]], site: Site, question: Question) => Lead[] | undefined;

const unchanged: Passage = ([value], site, question) => trace(value, site, question);

/** A set's order is its own, so a position says nothing about what went into it. */
const reordered: Passage = ([value], site, question) =>
  trace(value, site, question.route.length === 0 ? question : { ...loosened(question), route: [EVERY] });

const firstSound: Passage = (args, site, question) => {
  const [before, now] = (["baseline", "now"] as const).map((side) => args.find((arg) => site.results(arg)[side]));
  return now && before === now && (question.unexplained === "no" || now === args[0])
    ? trace(now, site, question)
    : undefined;
};

const lookup: Passage = ([map, expression], site, question) => {
  const key = expression ? keyOf(site.values(expression).now) : EVERY;
  const isHeld = expression && key !== EVERY && partAt(site.values(map).now, [key]);
  return isHeld ? traceElement(map, { expression, key }, site, question) : undefined;
};

const element: Passage = ([list, expression], site, question) => {
  const index = expression && keyOf(site.values(expression).now);
  const { length } = itemsOf(site.values(list).now);
  if (!expression || typeof index !== "number" || length === 0) return undefined;
  return traceElement(list, { expression, key: ((index % length) + length) % length }, site, question);
};

const merge: Passage = (args, site, question) => {
  const [key = EVERY] = question.route;
  if (key === EVERY) return undefined;
  const suppliers = (["baseline", "now"] as const).map((side) =>
    args.findLast((arg) => partAt(site.values(arg)[side], [key])),
  );
  if (suppliers.some(Boolean)) return [...new Set(suppliers)].flatMap((arg) => (arg ? trace(arg, site, question) : []));
  return args.flatMap((arg) => trace(arg, site, { ...question, ...loosened(question), route: question.route }));
};

const concat: Passage = (args, site, question) => {
  let [index, ...rest] = question.route;
  for (const arg of args) {
    const { baseline, now } = site.values(arg);
    if (typeof index !== "number" || !isSequence(now) || itemsOf(baseline).length !== now.items.length) break;
    if (index < now.items.length) return trace(arg, site, { ...question, route: [index, ...rest] });
    index -= now.items.length;
  }
  return undefined;
};

/** For a function that lists parts of its argument. `routesIn` says where each comes from. */
function listing(routesIn: (value: Value) => Route[]): Passage {
  const known = new WeakMap<Value, Route[]>();
  return ([source], site, question) => {
    const [index = EVERY, ...rest] = question.route;
    const { baseline, now } = site.values(source);
    if (index === EVERY)
      return isMapping(now) ? trace(source, site, within([EVERY], { ...question, route: rest })) : undefined;
    const [before, after] = [baseline, now].map((value) => getOrAdd(known, value, () => routesIn(value)));
    const route = before?.length === after?.length && !now.marks ? after?.[Number(index)] : undefined;
    return route && trace(source, site, within(route, { ...question, route: rest }));
  };
}

function leafRoutes(value: Value): Route[] {
  if (!isSequence(value)) return [[]];
  const isOpaque = value.kind === "set" || value.marks !== 0;
  return value.items.flatMap((item, index) => leafRoutes(item).map((route) => [isOpaque ? EVERY : index, ...route]));
}

const PASSAGES: ReadonlyMap<string, Passage> = new Map(
  Object.entries({
    tolist: unchanged,
    tomap: unchanged,
    tostring: unchanged,
    tonumber: unchanged,
    tobool: unchanged,
    sensitive: unchanged,
    nonsensitive: unchanged,
    toset: reordered,
    try: firstSound,
    lookup,
    element,
    merge,
    concat,
    values: listing((value) => Array.from(membersOf(value), ([key]) => [key])),
    flatten: listing(leafRoutes),
  }),
);

export function traceCall(node: CallExpression, site: Site, question: Question): Lead[] {
  const name = builtInName(node);
  const [first, ...others] = node.args;
  const passed = first && !node.expandLast ? PASSAGES.get(name)?.([first, ...others], site, question) : undefined;
  if (passed) return passed;

  const leads = traceOperands(node.args, site, question);
  const call = { kind: "function", subject: `${name}()`, range: node.range } as const;
  if (IMPURE.has(name)) return [...leads, { ...call, summary: "gives a new value each time", explains: true }];
  if (!READS_FILES.test(name)) return leads;
  if (!site.results(node).now)
    return [...leads, { ...call, summary: "can no longer read what the plan read", doubtful: true }];
  if (question.unexplained === "no") return leads;
  return [
    ...leads,
    origin({ ...call, summary: "reads from the disk, which may have changed" }, loosened(question), undefined),
  ];
}
