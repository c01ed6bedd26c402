import type { AttributeType, ConfigureContext, Context, FunctionParameter, Schema } from "./types.js";

// A definition with its inferred types erased. It may come from plain JavaScript, so what it returns is checked.

export type Plain = Readonly<Record<string, unknown>>;

export interface ProviderPart {
  readonly schema?: Schema;
  configure?(config: Plain, context: ConfigureContext): unknown;
  close?(client: unknown): unknown;
}

export interface DataSourcePart {
  readonly schema: Schema;
  readonly description?: string;
  read(attributes: Plain, context: Context<unknown>): unknown;
}

export interface KeepingContext extends Context<unknown> {
  keep(attributes: Plain): void;
}

export interface ResourcePart extends DataSourcePart {
  readonly version?: number;
  validate?(inputs: Plain): unknown;
  create(inputs: Plain, context: KeepingContext): unknown;
  update?(inputs: Plain, prior: Plain, context: KeepingContext): unknown;
  delete(state: Plain, context: Context<unknown>): unknown;
  import?(id: string, context: Context<unknown>): unknown;
  upgrade?(stored: Plain, version: number): unknown;
}

export interface FunctionPart {
  readonly parameters: readonly FunctionParameter[];
  readonly returns: AttributeType;
  readonly description?: string;
  call(...args: unknown[]): unknown;
}

export interface Parts {
  readonly provider: ProviderPart;
  readonly resources: ReadonlyMap<string, ResourcePart>;
  readonly dataSources: ReadonlyMap<string, DataSourcePart>;
  readonly functions: ReadonlyMap<string, FunctionPart>;
}
