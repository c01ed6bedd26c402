import { formatProviderConfig, formatProviderName, type ProviderConfigAddress } from "../../config/addresses.js";
import type { ModuleTree, ProviderName, Reference } from "../../config/model.js";
import { providerRequirements } from "../../config/requirements.js";
import type { Mock, TestProvider } from "../../config/test-files/model.js";
import { type Diagnostic, fail, failOnErrors } from "../../diagnostics/diagnostic.js";
import { textOf } from "../../diagnostics/source.js";
import { decodeBody } from "../../evaluate/body.js";
import { bodyReferences } from "../../evaluate/body-references.js";
import { type Expansion, expand, instanceScope, SINGLE } from "../../evaluate/expansion.js";
import { getOrAdd } from "../../evaluate/maps.js";
import type { Expression } from "../../hcl/ast.js";
import { emptyBody } from "../../hcl/body.js";
import type { BlockSchema } from "../../providers/schema.js";
import { tryConvert } from "../../values/convert.js";
import { STRING } from "../../values/type.js";
import type { Value } from "../../values/value.js";
import type { LoadedFile, LoadedRun } from "./suite.js";
import type { Mention, TestScope } from "./test-scope.js";

/** A test file's provider block, under the name by which the module under test knows it. */
interface Passed extends ProviderName {
  readonly block: TestProvider;
  /** Picks one of the block's instances. */
  readonly key?: Expression | undefined;
}

/** The provider blocks of a test file that take the place of the root module's in one run. */
export class TestProviders {
  /** The run's configuration, with an empty block for each of them. */
  readonly tree: ModuleTree;
  readonly #scope: TestScope;
  /** By `formatProviderConfig`. */
  readonly #passed = new Map<string, Passed>();
  readonly #expansions = new Map<TestProvider, Value>();
  readonly #configs = new Map<string, Value>();

  constructor(file: LoadedFile, run: LoadedRun, scope: TestScope) {
    this.#scope = scope;
    const { module } = run.tree;
    const used = providerRequirements(run.tree);
    const providers = new Map(module.providers);
    const requiredProviders = new Map(module.requiredProviders);
    for (const passed of passedTo(run, file)) {
      const { name, alias, block, key } = passed;
      const requirement = requiredProviders.get(name) ?? file.requiredProviders.get(block.name);
      if (!requirement || !used.has(requirement.source)) continue;
      const given = (module.requiredProviders.get(block.name) ?? file.requiredProviders.get(block.name))?.source;
      if (given !== requirement.source) {
        const detail = `The run "${run.name}" passes this configuration of ${given} as "${name}", which is ${requirement.source}.`;
        fail("Provider type mismatch", detail, block.range);
      }
      const { range } = block;
      const value = key ? undefined : this.#forEach(block);
      const forEach = value && ({ kind: "literal", value, range } as const);
      requiredProviders.set(name, requirement);
      providers.set(formatProviderName(passed), { name, alias, forEach, empty: true, body: emptyBody(range), range });
      this.#passed.set(formatProviderConfig({ module: [], source: requirement.source, alias }), passed);
    }
    this.tree = { ...run.tree, module: { ...module, providers, requiredProviders } };
  }

  blockFor(config: ProviderConfigAddress): TestProvider | undefined {
    return this.#passedFor(config)?.block;
  }

  mockFor(config: ProviderConfigAddress): Mock | undefined {
    return this.blockFor(config)?.mock;
  }

  /** Evaluated once, so that cleanup reaches the objects as the run did. */
  decode(config: ProviderConfigAddress, block: TestProvider, schema: BlockSchema): Value {
    return getOrAdd(this.#configs, formatProviderConfig(config), () => {
      const diagnostics: Diagnostic[] = [];
      const references = bodyReferences(block.body, schema, diagnostics);
      failOnErrors(diagnostics);
      const scope = this.#scope.for(references.flatMap(mentionOf));
      const expansion = this.#expansion(block);
      const picked = this.#passedFor(config)?.key;
      const key = picked ? this.#key(picked, expansion) : config.key;
      return decodeBody(block.body, schema, instanceScope(scope, expansion, key));
    });
  }

  #passedFor(config: ProviderConfigAddress): Passed | undefined {
    return this.#passed.get(formatProviderConfig({ ...config, key: undefined }));
  }

  #forEach(block: TestProvider): Value | undefined {
    const { forEach } = block;
    return forEach && getOrAdd(this.#expansions, block, () => this.#scope.value(forEach));
  }

  #expansion(block: TestProvider): Expansion {
    const value = this.#forEach(block);
    return block.forEach && value ? expand({ kind: "for_each", expression: block.forEach }, value) : SINGLE;
  }

  #key(expression: Expression, { instances }: Expansion): string {
    const key = tryConvert(this.#scope.value(expression), STRING);
    if (key?.kind === "string" && instances?.has(key.value)) return key.value;
    fail("Invalid provider instance key", "The provider block has no instance with this key.", expression.range);
  }
}

function passedTo({ providers }: LoadedRun, file: LoadedFile): Passed[] {
  if (!providers) return [...file.providers.values()].map((block) => ({ name: block.name, alias: block.alias, block }));
  return [...providers].flatMap(([inner, reference]) => {
    const [name = inner, alias] = inner.split(".");
    const block = file.providers.get(formatProviderName(reference));
    return block ? { name, alias, block, key: reference.key } : [];
  });
}

/** To a module's references, `run.setup` looks like a resource. */
function mentionOf({ to, range }: Reference): Mention[] {
  if (to.kind === "variable") return [{ root: "var", name: to.name, range }];
  if (to.kind === "resource") return [{ root: to.resource.type, name: to.resource.name, range }];
  return to.kind === "context" && to.root === "each" ? [] : [{ root: textOf(range), name: "", range }];
}
