import type { InstanceAddress } from "../config/addresses.js";
import type { ProviderName } from "../config/model.js";
import { formatFile } from "../hcl/format.js";
import { quoteString, writeValue } from "../hcl/write.js";
import type { AttributeSchema, BlockSchema, Nesting } from "../providers/schema.js";
import { unmarkDeep } from "../values/marks.js";
import { isMapping, isSequence, type Value } from "../values/value.js";

/** The resource block under which an imported object needs no change. Sensitive values are left for its owner. */
export function generateBlock(
  address: InstanceAddress,
  provider: ProviderName | undefined,
  block: BlockSchema,
  value: Value,
): string {
  const lines = [
    `resource ${quoteString(address.type)} ${quoteString(address.name)} {`,
    ...(provider ? [`provider = ${[provider.name, provider.alias].filter(Boolean).join(".")}`] : []),
    ...bodyLines(block, unmarkDeep(value), true),
    "}\n",
  ];
  return formatFile({ name: "generated.tf", text: lines.join("\n") });
}

function isSettable(name: string, attribute: AttributeSchema, topLevel: boolean): boolean {
  // The first SDK calls every resource's id optional, though none can be set.
  if (topLevel && name === "id" && attribute.computed) return false;
  return Boolean(attribute.required || (attribute.optional && !attribute.deprecated));
}

function bodyLines(block: BlockSchema, object: Value, topLevel = false): string[] {
  if (!isMapping(object)) return [];
  const attributes: string[] = [];
  const blocks: string[] = [];
  for (const [name, value] of object.entries) {
    const attribute = block.attributes.get(name);
    const nested = block.blocks.get(name);
    if (nested) {
      for (const [label, member] of members(nested.nesting, value)) {
        blocks.push(`${name} ${label}{`, ...bodyLines(nested.block, member), "}");
      }
    } else if (attribute && isSettable(name, attribute, topLevel) && (value.kind !== "null" || attribute.required)) {
      attributes.push(`${name} = ${attributeText(attribute, value)}`);
    }
  }
  return [...attributes, ...blocks];
}

function attributeText({ nested, sensitive }: AttributeSchema, value: Value): string {
  if (sensitive) return "null # sensitive";
  if (!nested || value.kind === "null") return writeValue(value);
  const objectText = (member: Value): string => ["{", ...bodyLines(nested.block, member), "}"].join("\n");
  if (nested.nesting === "single") return objectText(value);
  const items = members(nested.nesting, value).map(
    ([label, member]) => `${label && `${label}= `}${objectText(member)},`,
  );
  return (nested.nesting === "map" ? ["{", ...items, "}"] : ["[", ...items, "]"]).join("\n");
}

/** Each nested object, with its quoted label and a space where it has one. */
function members(nesting: Nesting, value: Value): [string, Value][] {
  if (value.kind === "null") return [];
  if (isSequence(value)) return value.items.map((item) => ["", item]);
  if (nesting !== "map" || !isMapping(value)) return [["", value]];
  return Array.from(value.entries, ([key, item]) => [`${quoteString(key)} `, item]);
}
