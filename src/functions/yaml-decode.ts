import type { Alias, ParsedNode, Scalar, YAMLMap } from "yaml";
import { ArgumentError } from "../hcl/scope.js";
import { checkNesting } from "../values/conversion-error.js";
import { tryConvert } from "../values/convert.js";
import { STRING } from "../values/type.js";
import { isMapping, nullValue, objectValue, tupleValue, type Value } from "../values/value.js";
import { yaml } from "./libraries.js";
import { checkElementCount } from "./limits.js";
import { CORE_TAG, scalarValue } from "./yaml-scalars.js";
import { invalidAt, parseYaml } from "./yaml-syntax.js";

export function decodeYaml(text: string): Value {
  const { source, root } = parseYaml(text);
  return new YamlReader(source).read(root, 0);
}

class YamlReader {
  private readonly source: string;
  private readonly anchors = new Map<string, { value: Value; size: number }>();
  /** How many values there are with every alias written out, which a short text can make enormous. */
  private size = 0;

  constructor(source: string) {
    this.source = source;
  }

  read(node: ParsedNode | null, depth: number): Value {
    if (node === null) return nullValue();
    if (yaml().isAlias(node)) return this.alias(node);
    checkNesting(depth);
    const sizeBefore = this.size++;
    if (node.anchor) this.anchors.delete(node.anchor);
    const value = yaml().isScalar(node) ? this.scalar(node) : this.collection(node, depth + 1);
    if (node.anchor) this.anchors.set(node.anchor, { value, size: this.size - sizeBefore });
    return value;
  }

  private fail(node: ParsedNode, reason: string): never {
    throw invalidAt(this.source, node.range[0], reason);
  }

  private alias(node: Alias.Parsed): Value {
    const anchor =
      this.anchors.get(node.source) ?? this.fail(node, `*${node.source} names no complete, earlier anchor`);
    this.size += anchor.size;
    checkElementCount(this.size);
    return anchor.value;
  }

  private scalar(node: Scalar.Parsed): Value {
    const style = node.type?.startsWith("QUOTE") ? "quoted" : node.type?.startsWith("BLOCK") ? "block" : "plain";
    // The library gives a final line break to a block that runs to the end of a text that has none.
    const unterminated = style === "block" && node.range[1] === this.source.length && !/\n *$/.test(this.source);
    try {
      return scalarValue(unterminated ? node.source.replace(/\n$/, "") : node.source, style, node.tag);
    } catch (thrown) {
      if (thrown instanceof ArgumentError) this.fail(node, thrown.message);
      throw thrown;
    }
  }

  private collection(node: Exclude<ParsedNode, Alias.Parsed | Scalar.Parsed>, depth: number): Value {
    if (node.tag !== undefined && node.tag !== CORE_TAG + (yaml().isMap(node) ? "map" : "seq")) {
      this.fail(node, `the tag ${node.tag.replace(CORE_TAG, "!!")} is not supported here`);
    }
    return yaml().isMap(node)
      ? this.mapping(node, depth)
      : tupleValue(node.items.map((item) => this.read(item, depth)));
  }

  /** A later key wins, even one that `<<` merges in. */
  private mapping(node: YAMLMap.Parsed, depth: number): Value {
    const entries = new Map<string, Value>();
    for (const pair of node.items) {
      const key = tryConvert(this.read(pair.key, depth), STRING);
      const entry = this.read(pair.value, depth);
      if (key?.kind !== "string") this.fail(pair.key ?? node, "a key must be a string, a number or a bool");
      if (key.value !== "<<") entries.set(key.value, entry);
      else if (isMapping(entry)) for (const [name, merged] of entry.entries) entries.set(name, merged);
      else this.fail(pair.key, "<< can merge only one mapping");
    }
    return objectValue(entries);
  }
}
