import querystring from "node:querystring";

export const UNIMPLEMENTED = 12;
/** Any message with nothing set. */
export const NO_FIELDS: Uint8Array = Buffer.alloc(0);

/** A compression flag, then the message's length. */
export const PREFIX_BYTES = 5;

export function frame(message: Uint8Array): Buffer {
  const framed = Buffer.allocUnsafe(PREFIX_BYTES + message.length);
  framed[0] = 0;
  framed.writeUInt32BE(message.length, 1);
  framed.set(message, PREFIX_BYTES);
  return framed;
}

/** The first message in `bytes`, if all of it is there. */
export function unframe(bytes: Buffer): Buffer | undefined {
  if (bytes.length < PREFIX_BYTES) return undefined;
  const end = PREFIX_BYTES + bytes.readUInt32BE(1);
  return end <= bytes.length ? bytes.subarray(PREFIX_BYTES, end) : undefined;
}

export class CallError extends Error {
  /** The server's gRPC status, or undefined when the call broke off without one. */
  readonly status: number | undefined;

  constructor(message: string, status?: number) {
    super(message);
    this.status = status;
  }
}

/** Reads why a call failed from its last block of headers, which must not refer to an earlier one. */
export async function errorFromHeaders(block: Buffer): Promise<CallError> {
  const { default: hpack } = await import("hpack.js");
  const decoder = hpack.decompressor.create({ table: { size: 0, maxSize: 0 } });
  decoder.on("error", () => {});
  decoder.write(block);
  decoder.execute();
  const headers = new Map<string, string>();
  for (let header = decoder.read(); header; header = decoder.read()) headers.set(header.name, header.value);
  const status = Number(headers.get("grpc-status"));
  if (!status) return new CallError("it ended the call with no answer");
  return new CallError(querystring.unescape(headers.get("grpc-message") || `status ${status}`), status);
}
