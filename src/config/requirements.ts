import type { Range } from "../diagnostics/source.js";
import type { ProviderSource } from "./addresses.js";
import type { Module, ModuleTree } from "./model.js";

export interface WrittenConstraint {
  readonly text: string;
  readonly range: Range;
}

/** A module and all those below it, each before the ones it calls. */
export function* walkTree(tree: ModuleTree): Generator<ModuleTree> {
  yield tree;
  for (const child of tree.children.values()) yield* walkTree(child);
}

/** Every provider that a configuration uses, the built-in one included, with the constraints on its version. */
export function providerRequirements(tree: ModuleTree): Map<ProviderSource, WrittenConstraint[]> {
  const modules = new Set<Module>();
  for (const { module } of walkTree(tree)) modules.add(module);
  const requirements = new Map<ProviderSource, WrittenConstraint[]>();
  for (const module of modules) {
    for (const { source, constraints } of module.requiredProviders.values()) {
      const all = requirements.get(source) ?? [];
      for (const constraint of constraints) all.push(constraint);
      requirements.set(source, all);
    }
  }
  return requirements;
}
