import {
  create,
  type DescField,
  type DescMessage,
  fromBinary,
  type MessageShape,
  ScalarType,
} from "@bufbuild/protobuf";
import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";
import { SKIP_UNKNOWN } from "./wire.js";

type Fields = Record<string, unknown>;

interface Layout {
  /** A message with nothing set. Its empty lists are shared, so nothing may add to them. */
  readonly blank: Fields;
  readonly fields: ReadonlyMap<number, DescField>;
}

const layouts = new Map<DescMessage, Layout>();

/**
 * Gives the same message as the library's `fromBinary`, without its reflection. Only an answer made of what nearly all
 * are is read here: messages, bytes and flags, each once and in order. The library reads any other, or says what is wrong.
 */
export function decodeResponse<Schema extends DescMessage>(schema: Schema, bytes: Uint8Array): MessageShape<Schema> {
  const usual = readUsual(schema, new BinaryReader(bytes), bytes.length) as MessageShape<Schema> | undefined;
  return usual ?? fromBinary(schema, bytes, SKIP_UNKNOWN);
}

function readUsual(schema: DescMessage, reader: BinaryReader, end: number): Fields | undefined {
  const { blank, fields } = layouts.get(schema) ?? addLayout(schema);
  // Adding a field to a copy made by spreading is four times slower in Node 20.
  const message: Fields = Object.assign({}, blank);
  for (let previous = 0; reader.pos < end; ) {
    const [number, wireType] = reader.tag();
    const field = number > previous ? fields.get(number) : undefined;
    const value = field && readField(field, wireType, reader);
    if (!field || value === undefined) return undefined;
    message[field.localName] = value;
    previous = number;
  }
  return reader.pos === end ? message : undefined;
}

function readField(field: DescField, wireType: WireType, reader: BinaryReader): unknown {
  const scalar = field.fieldKind === "scalar" ? field.scalar : undefined;
  if (wireType === WireType.Varint) return scalar === ScalarType.BOOL ? reader.bool() : undefined;
  if (wireType !== WireType.LengthDelimited) return undefined;
  if (field.fieldKind === "message") return readUsual(field.message, reader, reader.uint32() + reader.pos);
  return scalar === ScalarType.BYTES ? reader.bytes() : undefined;
}

function addLayout(schema: DescMessage): Layout {
  const plain = schema.fields.filter(({ oneof }) => !oneof);
  const layout = { blank: create(schema), fields: new Map(plain.map((field) => [field.number, field])) };
  layouts.set(schema, layout);
  return layout;
}
