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

/** Anything deeper is left to the library, which has a limit of its own. */
const DEEPEST_NESTING = 50;

/**
 * Gives the same message as the library's `fromBinary`, without its reflection. Only what nearly all messages are made
 * of is read here, with each field once and in order. The library reads any other, or says what is wrong.
 */
export function decodeMessage<Schema extends DescMessage>(schema: Schema, bytes: Uint8Array): MessageShape<Schema> {
  const usual = readUsual(schema, new BinaryReader(bytes), bytes.length, 0) as MessageShape<Schema> | undefined;
  return usual ?? fromBinary(schema, bytes, SKIP_UNKNOWN);
}

function readUsual(schema: DescMessage, reader: BinaryReader, end: number, depth: number): Fields | undefined {
  if (depth > DEEPEST_NESTING) return undefined;
  const { blank, fields } = layouts.get(schema) ?? addLayout(schema);
  // Adding a field to a copy made by spreading is four times slower in Node 20.
  const message: Fields = Object.assign({}, blank);
  for (let previous = 0; reader.pos < end; ) {
    const [number, wireType] = reader.tag();
    const field = fields.get(number);
    if (!field && wireType !== WireType.StartGroup) {
      reader.skip(wireType);
      continue;
    }
    if (!field || field.oneof) return undefined;
    const isList = field.fieldKind === "list";
    if (number < previous || (number === previous && !isList)) return undefined;
    const value = readValue(field, wireType, reader, depth);
    if (value === undefined) return undefined;
    if (number === previous) (message[field.localName] as unknown[]).push(value);
    else message[field.localName] = isList ? [value] : value;
    previous = number;
  }
  return reader.pos === end ? message : undefined;
}

function readValue(field: DescField, wireType: WireType, reader: BinaryReader, depth: number): unknown {
  const { fieldKind, scalar, message } = field;
  if (fieldKind === "map") return undefined;
  if (wireType === WireType.Varint) {
    if (scalar === ScalarType.BOOL) return reader.bool();
    return scalar === ScalarType.INT32 || field.enum?.open ? reader.int32() : undefined;
  }
  if (wireType !== WireType.LengthDelimited) return undefined;
  if (message) return readUsual(message, reader, reader.uint32() + reader.pos, depth + 1);
  if (scalar === ScalarType.STRING) return reader.string(field.utf8Validation);
  return scalar === ScalarType.BYTES ? reader.bytes() : undefined;
}

function addLayout(schema: DescMessage): Layout {
  const layout = { blank: create(schema), fields: new Map(schema.fields.map((field) => [field.number, field])) };
  layouts.set(schema, layout);
  return layout;
}
