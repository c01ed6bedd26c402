import { compareText } from "../values/text.js";
import { quote } from "./value.js";

const MODULE_PREFIX = /^(?:module\.[^.]+\.)*/;

/** Resources and what each depends on, in Graphviz's DOT language, with a box around each module. */
export function renderGraph(dependencies: ReadonlyMap<string, readonly string[]>): string {
  const sorted = [...dependencies.keys()].sort(byModule);
  const modules = new Map<string, string[]>();
  for (const address of sorted) {
    const prefix = modulePrefix(address);
    const nodes = modules.get(prefix) ?? [];
    nodes.push(`${quote(address)} [label=${quote(address.slice(prefix.length))}];`);
    modules.set(prefix, nodes);
  }
  const lines = [
    'rankdir = "RL";',
    'node [shape = rect, fontname = "sans-serif"];',
    ...[...modules].flatMap(([prefix, nodes]) => (prefix ? cluster(prefix.slice(0, -1), nodes) : nodes)),
    ...sorted.flatMap((from) =>
      (dependencies.get(from) ?? []).toSorted(byModule).map((to) => `${quote(from)} -> ${quote(to)};`),
    ),
  ];
  return `digraph G {\n${lines.map((line) => `  ${line}\n`).join("")}}\n`;
}

function modulePrefix(address: string): string {
  return MODULE_PREFIX.exec(address)?.[0] ?? "";
}

function byModule(a: string, b: string): number {
  return compareText(modulePrefix(a), modulePrefix(b)) || compareText(a, b);
}

function cluster(module: string, nodes: readonly string[]): string[] {
  const body = [`label = ${quote(module)}`, 'fontname = "sans-serif"', ...nodes];
  return [`subgraph ${quote(`cluster_${module}`)} {`, ...body.map((line) => `  ${line}`), "}"];
}
