import { formatModuleInstance, type ModuleInstancePath } from "../../config/addresses.js";
import { compareText } from "../../values/text.js";
import type { ModuleValuesDocument, ResourceValuesDocument } from "./document.js";
import { type Draft, unlessEmpty } from "./write.js";

export interface PlacedResource {
  readonly module: ModuleInstancePath;
  readonly data: Draft<ResourceValuesDocument>;
}

interface ModuleNode {
  readonly address: string;
  readonly resources: Draft<ResourceValuesDocument>[];
  readonly children: ModuleNode[];
}

/** Nests resources under their module instances, keeping their order within each. */
export function moduleValuesData(resources: Iterable<PlacedResource>): Draft<ModuleValuesDocument> {
  const root: ModuleNode = { address: "", resources: [], children: [] };
  const nodes = new Map([["", root]]);
  const nodeFor = (module: ModuleInstancePath): ModuleNode => {
    const address = formatModuleInstance(module);
    const known = nodes.get(address);
    if (known) return known;
    const node: ModuleNode = { address, resources: [], children: [] };
    nodes.set(address, node);
    nodeFor(module.slice(0, -1)).children.push(node);
    return node;
  };
  for (const { module, data } of resources) nodeFor(module).resources.push(data);
  return nodeData(root);
}

function nodeData({ address, resources, children }: ModuleNode): Draft<ModuleValuesDocument> {
  return {
    resources: unlessEmpty(resources),
    address: address || undefined,
    child_modules: unlessEmpty(children.sort((a, b) => compareText(a.address, b.address)).map(nodeData)),
  };
}
