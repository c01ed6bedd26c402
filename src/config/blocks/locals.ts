import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import type { Block } from "../../hcl/ast.js";
import { justAttributes } from "../../hcl/body.js";
import { report } from "../attempt.js";
import { type Layers, mapLayers, matchOverrides } from "../declarations.js";
import type { Local } from "../model.js";
import { checkName } from "./fields.js";

/** Locals are overridden one by one, whichever blocks hold them. */
export function decodeLocals(blocks: Layers<Block>, diagnostics: Diagnostic[]): Local[] {
  const locals = mapLayers(blocks, (block) => localsIn(block, diagnostics));
  return matchOverrides(locals, ({ name }) => `local.${name}`, diagnostics).map((group) => group.at(-1) ?? group[0]);
}

function localsIn(block: Block, diagnostics: Diagnostic[]): Local[] {
  const content = justAttributes(block.body);
  report(diagnostics, content.diagnostics);
  return [...content.attributes.values()].map(({ name, nameRange, expression }) => {
    checkName(name, "local value", nameRange, diagnostics);
    return { name, value: expression, range: nameRange };
  });
}
