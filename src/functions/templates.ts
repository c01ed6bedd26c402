import type { SourceFile } from "../diagnostics/source.js";
import { freeTraversals } from "../hcl/analyze.js";
import type { Expression } from "../hcl/ast.js";
import { evaluate } from "../hcl/evaluate.js";
import { parseTemplate } from "../hcl/parse.js";
import { ArgumentError, type FunctionDefinition, type Scope } from "../hcl/scope.js";
import { sourceFromBytes } from "../hcl/source.js";
import { isIdentifier } from "../hcl/write.js";
import { DYNAMIC } from "../values/type.js";
import { isMapping, type Value } from "../values/value.js";
import { type Family, text, value } from "./define.js";
import { type Place, readBytes } from "./file-access.js";

interface Template {
  readonly file: SourceFile;
  readonly expression: Expression;
  readonly variables: ReadonlySet<string>;
}

const MAX_TEMPLATE_DEPTH = 128;

/** A template sees its variables, and the functions that its caller sees. */
export function templateFunctions(place: Place): Family {
  const renderer = new Renderer();
  function rendering(name: string, load: (given: string) => SourceFile): FunctionDefinition {
    const source = text(name);
    return {
      parameters: [source, value("vars")],
      returns: DYNAMIC,
      mayReturnNull: true,
      call: ([given, vars], _type, caller) =>
        renderer.render(load(source.read(given as Value, 0)), vars as Value, caller),
    };
  }
  return {
    templatefile: rendering("path", (path) => sourceFromBytes(path, readBytes(place, path))),
    templatestring: rendering("template", (template) => ({ name: "<template>", text: template })),
  };
}

class Renderer {
  /** The last template of each name, since one is usually rendered for many instances. */
  private readonly parsed = new Map<string, Template>();
  private depth = 0;
  /** Holds until the outermost call ends, or a template that calls itself twice would fail 2^128 times. */
  private runaway = false;

  render(file: SourceFile, vars: Value, caller: Scope): Value {
    const { expression, variables } = this.parse(file);
    const scope = this.scopeFor(vars, variables, caller);
    this.runaway = this.depth === MAX_TEMPLATE_DEPTH || (this.runaway && this.depth > 0);
    if (this.runaway) throw new ArgumentError(`templates are nested more than ${MAX_TEMPLATE_DEPTH} deep`);
    this.depth++;
    try {
      return evaluate(expression, scope);
    } finally {
      this.depth--;
    }
  }

  private parse(file: SourceFile): Template {
    const cached = this.parsed.get(file.name);
    if (cached?.file.text === file.text) return cached;
    const expression = parseTemplate(file);
    const template = { file, expression, variables: new Set(freeTraversals(expression).map(({ root }) => root)) };
    this.parsed.set(file.name, template);
    return template;
  }

  private scopeFor(vars: Value, needed: ReadonlySet<string>, caller: Scope): Scope {
    if (!isMapping(vars)) throw new ArgumentError("a map or object is required", 1);
    const invalid = [...vars.entries.keys()].find((name) => !isIdentifier(name));
    if (invalid !== undefined) throw new ArgumentError(`${JSON.stringify(invalid)} is not a valid variable name`, 1);
    const missing = [...needed].find((name) => !vars.entries.has(name));
    if (missing !== undefined) throw new ArgumentError(`it has no key "${missing}", which the template refers to`, 1);
    return {
      variable: (name) => vars.entries.get(name),
      function: (name) => caller.function(name),
      functionNames: () => caller.functionNames(),
    };
  }
}
