import {
  create,
  type DescField,
  type DescMessage,
  type DescOneof,
  type MessageInitShape,
  ScalarType,
  toBinary,
} from "@bufbuild/protobuf";
import { WireType } from "@bufbuild/protobuf/wire";

/** A number stands for its varint. */
type Part = number | Uint8Array;
type Fields = Readonly<Record<string, unknown>>;

/**
 * Gives the same bytes as the library's `toBinary`, whose copies and checks were a tenth of the engine's time in a large
 * plan. Only the kinds of field that every call carries are written here. The library writes the others.
 */
export function encodeRequest<Schema extends DescMessage>(
  schema: Schema,
  request: MessageInitShape<Schema>,
): Uint8Array {
  const parts: Part[] = [];
  const bytes = Buffer.allocUnsafe(addMessage(parts, schema, request));
  let offset = 0;
  for (let part of parts) {
    if (typeof part === "number") {
      for (; part > 0x7f; part >>>= 7) bytes[offset++] = (part & 0x7f) | 0x80;
      bytes[offset++] = part;
    } else {
      bytes.set(part, offset);
      offset += part.length;
    }
  }
  return bytes;
}

/** Like each function here that adds parts, it returns their size in bytes. */
function addMessage(parts: Part[], schema: DescMessage, fields: Fields): number {
  let size = 0;
  for (const member of schema.members) {
    const value = fields[member.localName];
    if (value !== undefined) size += addMember(parts, member, value);
  }
  return size;
}

function addMember(parts: Part[], member: DescField | DescOneof, value: unknown): number {
  if (member.kind === "field" && member.fieldKind === "message") {
    const content: Part[] = [];
    const length = addMessage(content, member.message, value as Fields);
    const size = addTag(parts, member, WireType.LengthDelimited, length) + length;
    parts.push(...content);
    return size;
  }
  // An optional field is sent even when it is empty or false.
  if (member.kind === "field" && member.fieldKind === "scalar" && !member.proto.proto3Optional) {
    if (!value) return 0;
    if (member.scalar === ScalarType.BOOL) return addTag(parts, member, WireType.Varint, 1);
    if (member.scalar === ScalarType.STRING) return addBytes(parts, member, Buffer.from(value as string));
    if (member.scalar === ScalarType.BYTES) return addBytes(parts, member, value as Uint8Array);
  }
  const alone = toBinary(member.parent, create(member.parent, { [member.localName]: value }));
  parts.push(alone);
  return alone.length;
}

function addBytes(parts: Part[], field: DescField, bytes: Uint8Array): number {
  if (bytes.length === 0) return 0;
  const size = addTag(parts, field, WireType.LengthDelimited, bytes.length) + bytes.length;
  parts.push(bytes);
  return size;
}

/** `varint` follows the tag: the field's value, or its length. */
function addTag(parts: Part[], field: DescField, wireType: WireType, varint: number): number {
  const tag = (field.number << 3) | wireType;
  parts.push(tag, varint);
  return varintSize(tag) + varintSize(varint);
}

function varintSize(value: number): number {
  return Math.ceil((32 - Math.clz32(value | 1)) / 7);
}
