import { create, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import type { Type } from "../../values/type.js";
import { typeToJson } from "../../values/type-json.js";
import type { BlockSchema, Catalog, FunctionSchema, ProviderSchema, ResourceSchema } from "../schema.js";
import * as pb from "./generated/schema_pb.js";

type Entries = MessageInitShape<typeof pb.EntrySchema>[];

/** Covers what `defineProvider` can declare, so no nested blocks or attributes, identities or ephemeral resources. */
export function encodeSchema(schema: ProviderSchema): MessageInitShape<typeof pb.DescriptionSchema> {
  return {
    provider: { block: encodeBlock(schema.config) },
    managed: entries(schema.managed, encodeResource),
    data: entries(schema.data, encodeResource),
    functions: encodeFunctions(schema),
    capabilities: { ...schema.capabilities, schemaCallOptional: true },
  };
}

export function encodeFunctions(schema: ProviderSchema): Entries {
  return entries(schema.functions, encodeSignature);
}

function entries<T>(catalog: Catalog<T>, encode: (item: T) => Uint8Array): Entries {
  return [...catalog.keys()].flatMap((name) => {
    const item = catalog.get(name);
    return item ? [{ name, value: encode(item) }] : [];
  });
}

function encodeType(type: Type): string {
  return JSON.stringify(typeToJson(type));
}

function encodeResource({ version, block }: ResourceSchema): Uint8Array {
  return toBinary(pb.VersionedSchema, create(pb.VersionedSchema, { version, block: encodeBlock(block) }));
}

function encodeBlock(block: BlockSchema): MessageInitShape<typeof pb.BlockSchema> {
  const attributes = [...block.attributes].map(([name, attribute]) => {
    const { type, required, optional, computed, sensitive, description } = attribute;
    const fields = { name, type: encodeType(type), required, optional, computed, sensitive, description };
    return toBinary(pb.AttributeSchema, create(pb.AttributeSchema, fields));
  });
  return { attributes, description: block.description };
}

function encodeSignature({ parameters, returns, description }: FunctionSchema): Uint8Array {
  const signature = create(pb.SignatureSchema, {
    parameters: parameters.map(({ name, type }) => ({ name, type: encodeType(type) })),
    result: { type: encodeType(returns) },
    description,
  });
  return toBinary(pb.SignatureSchema, signature);
}
