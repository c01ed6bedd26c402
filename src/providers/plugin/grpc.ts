import { type ClientHttp2Session, connect, type IncomingHttpHeaders } from "node:http2";
import type { Socket } from "node:net";
import querystring from "node:querystring";

export const UNIMPLEMENTED = 12;
/** Any message with nothing set. */
export const NO_FIELDS: Uint8Array = new Uint8Array();

/** A compression flag, then the message's length. */
const PREFIX_BYTES = 5;
/** Wide enough that a large schema arrives without waiting on flow control. */
const WINDOW_BYTES = 16 * 1024 * 1024;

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

/** A gRPC client of just the two kinds of call that plugins need. */
export class Channel {
  private readonly session: ClientHttp2Session;
  private failure: Error | undefined;

  constructor(socket: Socket) {
    this.session = connect("http://localhost", {
      createConnection: () => socket,
      settings: { initialWindowSize: WINDOW_BYTES },
      // In megabytes. Node's default of 10 would refuse new calls while large objects are being sent.
      maxSessionMemory: 4096,
    });
    this.session.on("error", (failure) => {
      this.failure ??= failure;
    });
    this.session.once("connect", () => this.session.destroyed || this.session.setLocalWindowSize(WINDOW_BYTES));
  }

  get closed(): boolean {
    return this.session.closed || this.session.destroyed;
  }

  /** Rejects with a `CallError`. */
  call(path: string, request: Uint8Array): Promise<Uint8Array> {
    return new Promise((resolve, reject) => {
      if (this.closed) return reject(this.brokenOff());
      const chunks: Buffer[] = [];
      let ending: IncomingHttpHeaders = {};
      let failure: Error | undefined;
      // A call that fails at once has its status in the headers, and no trailers.
      const keep = (headers: IncomingHttpHeaders): void => {
        ending = headers;
      };
      this.session
        .request(headersFor(path))
        .on("response", keep)
        .on("trailers", keep)
        .on("data", (chunk: Buffer) => chunks.push(chunk))
        .on("error", (cause) => {
          failure = cause;
        })
        .on("close", () => {
          const status = ending["grpc-status"];
          const message = status === "0" ? unframe(Buffer.concat(chunks)) : undefined;
          if (message) resolve(message);
          else if (status === undefined || status === "0") reject(this.brokenOff(failure));
          else
            reject(
              new CallError(querystring.unescape(String(ending["grpc-message"] ?? `status ${status}`)), Number(status)),
            );
        })
        .end(frame(request));
    });
  }

  /** Follows a stream of messages for as long as the server sends it. */
  listen(path: string, onMessage: (message: Uint8Array) => void): void {
    let pending = Buffer.alloc(0);
    this.session
      .request(headersFor(path))
      .on("error", () => {})
      .on("data", (chunk: Buffer) => {
        pending = Buffer.concat([pending, chunk]);
        for (let message = unframe(pending); message; message = unframe(pending)) {
          pending = pending.subarray(PREFIX_BYTES + message.length);
          onMessage(message);
        }
      })
      .end(frame(NO_FIELDS));
  }

  close(): void {
    this.session.destroy();
  }

  private brokenOff(failure?: Error): CallError {
    return new CallError((this.failure ?? failure)?.message ?? "the connection closed");
  }
}

function headersFor(path: string): IncomingHttpHeaders {
  return { ":method": "POST", ":path": path, "content-type": "application/grpc", te: "trailers" };
}
