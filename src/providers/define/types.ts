import type { InProcessLocation } from "../location.js";

export type AttributeType =
  | "string"
  | "number"
  | "bool"
  | "any"
  | { readonly list: AttributeType }
  | { readonly set: AttributeType }
  | { readonly map: AttributeType }
  | { readonly object: { readonly [name: string]: AttributeType } };

/** An attribute is a required argument unless it is `optional`, is `computed` or has a `default`. */
export interface Attribute {
  readonly type: AttributeType;
  /** May be left out, and is then null. */
  readonly optional?: true;
  /** Its value when left out. */
  readonly default?: unknown;
  /** The provider sets it. With `optional`, only when the configuration does not. */
  readonly computed?: true;
  /** For a computed attribute that no update changes, such as an id. It stays known while updates are planned. */
  readonly stable?: true;
  /** A change to it replaces the object. */
  readonly forcesReplacement?: true;
  /** Hidden in plans and output. */
  readonly sensitive?: true;
  readonly description?: string;
}

export type Schema = { readonly [name: string]: Attribute };

/** The JavaScript type of an attribute type. */
export type ValueOf<T> = AttributeType extends T
  ? unknown
  : T extends keyof Primitives
    ? Primitives[T]
    : T extends { readonly list: infer Element } | { readonly set: infer Element }
      ? readonly ValueOf<Element>[]
      : T extends { readonly map: infer Element }
        ? { readonly [key: string]: ValueOf<Element> }
        : T extends { readonly object: infer Members }
          ? { readonly [Name in keyof Members]: ValueOf<Members[Name]> }
          : never;

interface Primitives {
  string: string;
  number: number;
  bool: boolean;
  any: unknown;
}

type NamesWith<S, Flags> = { [Name in keyof S]: S[Name] extends Flags ? Name : never }[keyof S];
type Computed<S> = NamesWith<S, { computed: true }>;
type Optional<S> = NamesWith<S, { optional: true }>;
type Stable<S> = NamesWith<S, { stable: true }>;
type Flat<T> = { [Name in keyof T]: T[Name] } & {};

/** Every attribute of a stored object. */
export type Attributes<S extends Schema> = {
  readonly [Name in keyof S]: ValueOf<S[Name]["type"]> | (S[Name] extends { optional: true } ? null : never);
};

/** The attributes that a configuration can set, with defaults filled in. */
export type Inputs<S extends Schema> = Flat<Omit<Attributes<S>, Exclude<Computed<S>, Optional<S>>>>;

/** The named attributes, where optional ones may be left out. */
type Given<S extends Schema, Names extends keyof S> = Flat<
  Pick<Attributes<S>, Exclude<Names, Optional<S>>> & Partial<Pick<Attributes<S>, Names & Optional<S>>>
>;

/** Where nothing has to be given, a function need not return. */
// biome-ignore lint/suspicious/noConfusingVoidType: only `void` admits a function with no return statement
type OrNothing<T> = Record<never, never> extends T ? T | void : T;

/** What `create` returns: the computed attributes. */
export type Returned<S extends Schema> = OrNothing<Given<S, Computed<S>>>;

type Awaitable<T> = T | Promise<T>;

/** Makes a default of the wrong type, or a misspelt option, a compile error. */
type Checked<S extends Schema> = S & {
  readonly [Name in keyof S]: {
    readonly [Option in keyof S[Name]]: Option extends "default"
      ? ValueOf<S[Name]["type"]>
      : Option extends keyof Attribute
        ? unknown
        : never;
  };
};

export interface Context<Client> {
  /** What the provider's `configure` returned. */
  readonly client: Client;
  /** Aborts when the user interrupts the run. */
  readonly signal: AbortSignal;
}

export interface ChangeContext<S extends Schema, Client> extends Context<Client> {
  /**
   * Says what is already true of the remote object, so that it is stored even if the function goes on to throw.
   * An object kept by a failed `create` is tainted, and the next apply replaces it.
   */
  keep(attributes: Partial<Attributes<S>>): void;
}

/** Any function here fails by throwing. */
export interface ResourceDefinition<S extends Schema, Client> {
  readonly schema: Checked<S>;
  readonly description?: string;
  /** Raise it, from 0, when stored objects need `upgrade` to fit the schema. */
  readonly version?: number;
  /** Runs as soon as all inputs are known, which is before any change to the object. */
  validate?(inputs: NoInfer<Inputs<S>>): Awaitable<void>;
  create(inputs: NoInfer<Inputs<S>>, context: NoInfer<ChangeContext<S, Client>>): Awaitable<NoInfer<Returned<S>>>;
  /** Returns the attributes that it can observe, or null if the object is gone. The others keep their values. */
  read(state: NoInfer<Attributes<S>>, context: Context<Client>): Awaitable<NoInfer<Partial<Attributes<S>>> | null>;
  /** Returns the computed attributes that are not `stable`. Without it, any change replaces the object. */
  update?(
    inputs: NoInfer<Inputs<S>>,
    prior: NoInfer<Attributes<S>>,
    context: NoInfer<ChangeContext<S, Client>>,
  ): Awaitable<NoInfer<OrNothing<Given<S, Exclude<Computed<S>, Stable<S>>>>>>;
  delete(state: NoInfer<Attributes<S>>, context: Context<Client>): Awaitable<unknown>;
  /** Finds an existing object, or returns null. */
  import?(id: string, context: Context<Client>): Awaitable<NoInfer<Given<S, keyof S>> | null>;
  /** Converts an object that was stored under an earlier `version`. */
  upgrade?(stored: Readonly<Record<string, unknown>>, version: number): Awaitable<NoInfer<Given<S, keyof S>>>;
}

export interface DataSourceDefinition<S extends Schema, Client> {
  readonly schema: Checked<S>;
  readonly description?: string;
  read(inputs: NoInfer<Inputs<S>>, context: Context<Client>): Awaitable<NoInfer<Returned<S>>>;
}

export interface FunctionParameter {
  readonly name: string;
  readonly type: AttributeType;
}

type Arguments<P extends readonly FunctionParameter[]> = { -readonly [At in keyof P]: ValueOf<P[At]["type"]> };

export interface ProviderFunction<P extends readonly FunctionParameter[], R extends AttributeType> {
  readonly parameters: P;
  readonly returns: R;
  readonly description?: string;
  /** Must give the same result for the same arguments. */
  call(...args: Arguments<P>): Awaitable<NoInfer<ValueOf<R>>>;
}

export interface ConfigureContext {
  /** The configuration's folder. In process, this need not be the current directory. */
  readonly directory: string;
  /** The run's variables. In process, these need not be the process's own. */
  readonly environment: Readonly<Record<string, string | undefined>>;
  readonly signal: AbortSignal;
}

export interface ProviderOptions<S extends Schema, Client> {
  /** The arguments of a `provider` block. */
  readonly schema?: Checked<S>;
  /** Runs once for each configuration. Without it, the client is the configuration itself. */
  configure?(config: NoInfer<Inputs<S>>, context: ConfigureContext): Awaitable<Client>;
  /** Releases whatever `configure` opened. */
  close?(client: NoInfer<Client>): Awaitable<unknown>;
}

/** A provider. Each of these methods returns a new one with one thing more. */
export interface ProviderDefinition<Client = unknown> {
  /** @internal */
  readonly kind: InProcessLocation["kind"];
  /** @internal */
  readonly create: InProcessLocation["create"];
  resource<const S extends Schema>(type: string, definition: ResourceDefinition<S, Client>): ProviderDefinition<Client>;
  dataSource<const S extends Schema>(
    type: string,
    definition: DataSourceDefinition<S, Client>,
  ): ProviderDefinition<Client>;
  function<const P extends readonly FunctionParameter[], const R extends AttributeType>(
    name: string,
    definition: ProviderFunction<P, R>,
  ): ProviderDefinition<Client>;
}
