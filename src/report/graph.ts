import { compareText, sortedByKey } from "../values/text.js";
import { quote } from "./value.js";

const MODULE_PREFIX = /^(?:module\.[^.]+\.)*/;

/** Resources and what each depends on, in Graphviz's DOT language, with a box around each module. */
export function renderGraph(dependencies: ReadonlyMap<string, readonly string[]>): string {
  const sorted = sortedByKey(dependencies);
  const modules = new Map<string, string[]>();
  for (const address of sorted.keys()) {
    const prefix = MODULE_PREFIX.exec(address)?.[0] ?? "";
    const nodes = modules.get(prefix) ?? [];
    nodes.push(`${quote(address)} [label=${quote(address.slice(prefix.length))}];`);
    modules.set(prefix, nodes);
  }
  const lines = [
    'rankdir = "RL";',
    'node [shape = rect, fontname = "sans-serif"];',
    ...[...sortedByKey(modules)].flatMap(([prefix, nodes]) => (prefix ? cluster(prefix.slice(0, -1), nodes) : nodes)),
    ...[...sorted].flatMap(([from, targets]) =>
      targets.toSorted(compareText).map((to) => `${quote(from)} -> ${quote(to)};`),
    ),
  ];
  return `digraph G {\n${lines.map((line) => `  ${line}\n`).join("")}}\n`;
}

function cluster(module: string, nodes: readonly string[]): string[] {
  const body = [`label = ${quote(module)}`, 'fontname = "sans-serif"', ...nodes];
  return [`subgraph ${quote(`cluster_${module}`)} {`, ...body.map((line) => `  ${line}`), "}"];
}
