import { type Diagnostic, error } from "../../diagnostics/diagnostic.js";
import { describePlace, type Range } from "../../diagnostics/source.js";
import { formatProviderName, formatResourceName, type Target } from "../addresses.js";
import type { Import, Module, ModuleTree, Move } from "../model.js";
import { formatTarget } from "../target.js";

/** The checks on `moved`, `removed` and `import` blocks that one module is enough for. */
export function checkRefactoring(module: Module, diagnostics: Diagnostic[]): void {
  function refuseConflicts<T extends { readonly range: Range }>(
    blocks: readonly T[],
    subjectOf: (block: T) => string,
    outcomeOf: (block: T) => unknown,
  ): void {
    const firsts = new Map<string, T>();
    for (const block of blocks) {
      const first = firsts.get(subjectOf(block)) ?? block;
      firsts.set(subjectOf(block), first);
      if (outcomeOf(first) === outcomeOf(block)) continue;
      const detail = `The block at ${describePlace(first.range)} already says ${subjectOf(block)}. Keep one of the two.`;
      diagnostics.push(error("Conflicting blocks", detail, block.range));
    }
  }
  const { moves, removals, imports } = module;
  refuseConflicts(
    moves,
    ({ from }) => `where ${formatTarget(from)} moves to`,
    ({ to }) => formatTarget(to),
  );
  refuseConflicts(
    moves,
    ({ to }) => `what moves to ${formatTarget(to)}`,
    ({ from }) => formatTarget(from),
  );
  refuseConflicts(
    removals,
    ({ from }) => `whether to destroy ${formatTarget(from)}`,
    ({ destroy }) => destroy,
  );
  for (const block of imports) checkImportProvider(block, module, diagnostics);
}

function checkImportProvider({ to, provider }: Import, module: Module, diagnostics: Diagnostic[]): void {
  if (!provider) return;
  const own = module.resources.get(formatResourceName(to))?.provider ?? provider;
  if (to.module.length === 0 && formatProviderName(own) === formatProviderName(provider)) return;
  const detail = "An object is imported through the provider of its resource block. Choose the provider there.";
  diagnostics.push(error("Invalid import provider argument", detail, provider.range));
}

/** Refuses to move or remove something that the configuration still declares. */
export function checkVacated(tree: ModuleTree, diagnostics: Diagnostic[]): void {
  const { moves, removals } = tree.module;
  const vacating = [
    ...moves.filter(movesAllInstances).map((block) => ({ ...block, verb: "Moved" })),
    ...removals.map((block) => ({ ...block, verb: "Removed" })),
  ];
  for (const { from, range, verb } of vacating) {
    const declared = declarationOf(from, tree);
    if (!declared) continue;
    const detail = `${formatTarget(from)} is still declared at ${describePlace(declared.range)}. Remove that declaration or this block.`;
    diagnostics.push(error(`${verb} object still exists`, detail, range));
  }
}

/** With a key anywhere, whether the old address is still in use depends on `count` and `for_each`. */
function movesAllInstances({ from, to }: Move): boolean {
  const last = to.kind === "module" ? to.module.at(-1) : to.address;
  const steps = from.kind === "module" ? from.module : [...from.address.module, from.address];
  const staysInModule = steps.length === 1;
  return staysInModule && last?.key === undefined && steps[0]?.key === undefined;
}

function declarationOf(target: Target, tree: ModuleTree): { readonly range: Range } | undefined {
  const parents = target.kind === "module" ? target.module.slice(0, -1) : target.address.module;
  const holder = parents.reduce<ModuleTree | undefined>((node, { name }) => node?.children.get(name), tree)?.module;
  if (target.kind === "resource") return holder?.resources.get(formatResourceName(target.address));
  return holder?.calls.get(target.module.at(-1)?.name ?? "");
}
