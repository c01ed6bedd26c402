import type { Socket } from "node:net";
import { CallError, errorFromHeaders, frame as frameMessage, NO_FIELDS, PREFIX_BYTES, unframe } from "./grpc.js";
import {
  contentOf,
  DEFAULT_WINDOW,
  decodeFrames,
  encodeFrames,
  FLAG,
  FRAME,
  type Frame,
  LARGEST_WINDOW,
  LONGEST_PAYLOAD,
  literalHeaders,
  PREFACE,
  read31,
  SETTING,
  settingsFrame,
  settingsIn,
  windowFrame,
} from "./http2-frames.js";

const NO_BYTES: Buffer = Buffer.alloc(0);

interface Call {
  readonly path: string;
  readonly resolve: (message: Uint8Array) => void;
  readonly reject: (failure: unknown) => void;
  /** Set for a call that is answered by a stream of messages. */
  readonly onMessage: ((message: Uint8Array) => void) | undefined;
  unsent: Buffer;
  /** How much more the server will take of it. */
  window: number;
  received: Buffer[];
  headers: Buffer;
  /** The server has ended it, though its last headers may be incomplete. */
  ended: boolean;
}

/**
 * A gRPC client for one local plugin. It frames HTTP/2 itself because `node:http2` spends about as long on a call as
 * a provider does, nearly all of it on streams and headers that a call to a plugin has no use for.
 */
export class Channel {
  private readonly socket: Socket;
  private readonly headerBlocks = new Map<string, Buffer>();
  private readonly waiting: Call[] = [];
  /** By stream id. `sending` has those whose request is not all sent. */
  private readonly open = new Map<number, Call>();
  private readonly sending = new Map<number, Call>();
  private outgoing: Frame[] = [];
  private incoming = NO_BYTES;
  private flushScheduled = false;
  private nextStream = 1;
  private maxStreams = Number.POSITIVE_INFINITY;
  private initialWindow = DEFAULT_WINDOW;
  private window = DEFAULT_WINDOW;
  private unacknowledgedBytes = 0;
  private failure: string | undefined;

  constructor(socket: Socket) {
    this.socket = socket;
    socket.on("data", (bytes: Buffer) => this.receive(bytes));
    socket.on("error", (failure) => this.close(failure.message));
    socket.on("close", () => this.close());
    socket.write(PREFACE);
    this.send(
      settingsFrame([
        // With no table, each block of headers stands alone, so only those of failed calls need decoding.
        [SETTING.headerTableSize, 0],
        [SETTING.enablePush, 0],
        [SETTING.initialWindow, LARGEST_WINDOW],
      ]),
    );
    this.send(windowFrame(0, LARGEST_WINDOW - DEFAULT_WINDOW));
  }

  get closed(): boolean {
    return this.failure !== undefined;
  }

  /** Rejects with a `CallError`. */
  call(path: string, request: Uint8Array): Promise<Uint8Array> {
    return new Promise((resolve, reject) => this.enqueue(path, request, resolve, reject));
  }

  /** Follows a stream of messages for as long as the server sends it. */
  listen(path: string, onMessage: (message: Uint8Array) => void): void {
    const ignore = (): void => {};
    this.enqueue(path, NO_FIELDS, ignore, ignore, onMessage);
  }

  close(reason = "the connection closed"): void {
    this.refuseAfter(0, reason);
    this.socket.destroy();
  }

  private enqueue(
    path: string,
    request: Uint8Array,
    resolve: Call["resolve"],
    reject: Call["reject"],
    onMessage?: Call["onMessage"],
  ): void {
    if (this.failure !== undefined) {
      reject(new CallError(this.failure));
      return;
    }
    const unsent = frameMessage(request);
    this.waiting.push({
      path,
      resolve,
      reject,
      onMessage,
      unsent,
      window: 0,
      received: [],
      headers: NO_BYTES,
      ended: false,
    });
    this.scheduleFlush();
  }

  private send(frame: Frame): void {
    this.outgoing.push(frame);
    this.scheduleFlush();
  }

  /** Calls made together share a write. Holding them until the engine has nothing else to do would idle the plugin. */
  private scheduleFlush(): void {
    if (this.flushScheduled) return;
    this.flushScheduled = true;
    // Cheaper than `queueMicrotask`, which Node wraps in an async resource.
    void Promise.resolve().then(() => {
      this.flushScheduled = false;
      for (const [stream, call] of this.sending) if (this.sendData(stream, call)) this.sending.delete(stream);
      this.openStreams();
      if (this.outgoing.length > 0 && this.socket.writable) this.socket.write(encodeFrames(this.outgoing));
      this.outgoing = [];
    });
  }

  private openStreams(): void {
    for (const call of this.waiting.splice(0, this.maxStreams - this.open.size)) {
      const stream = this.nextStream;
      this.nextStream += 2;
      call.window = this.initialWindow;
      this.open.set(stream, call);
      this.outgoing.push({ type: FRAME.headers, flags: FLAG.endHeaders, stream, payload: this.headersFor(call.path) });
      if (!this.sendData(stream, call)) this.sending.set(stream, call);
    }
  }

  private headersFor(path: string): Buffer {
    let block = this.headerBlocks.get(path);
    if (!block) {
      const target = { ":method": "POST", ":scheme": "http", ":authority": "localhost", ":path": path };
      block = literalHeaders({ ...target, "content-type": "application/grpc", te: "trailers" });
      this.headerBlocks.set(path, block);
    }
    return block;
  }

  /** Sends as much as flow control allows, and says whether that was all. */
  private sendData(stream: number, call: Call): boolean {
    for (;;) {
      const size = Math.min(call.unsent.length, call.window, this.window, LONGEST_PAYLOAD);
      if (size <= 0) return false;
      call.window -= size;
      this.window -= size;
      if (size === call.unsent.length) break;
      this.outgoing.push({ type: FRAME.data, flags: 0, stream, payload: call.unsent.subarray(0, size) });
      call.unsent = call.unsent.subarray(size);
    }
    this.outgoing.push({ type: FRAME.data, flags: FLAG.endStream, stream, payload: call.unsent });
    call.unsent = NO_BYTES;
    return true;
  }

  private receive(bytes: Buffer): void {
    try {
      const all = this.incoming.length === 0 ? bytes : Buffer.concat([this.incoming, bytes]);
      this.incoming = decodeFrames(all, (frame) => (frame.stream === 0 ? this.control(frame) : this.deliver(frame)));
    } catch {
      this.close("it sent something that is not gRPC");
    }
    if (this.waiting.length > 0 || this.sending.size > 0) this.scheduleFlush();
  }

  private control(frame: Frame): void {
    const { type, flags, payload } = frame;
    if (type === FRAME.window) this.window += read31(payload);
    if (type === FRAME.goAway) this.refuseAfter(read31(payload), "it is closing the connection");
    if (flags & FLAG.acknowledge) return;
    if (type === FRAME.ping) this.send({ ...frame, flags: FLAG.acknowledge });
    if (type === FRAME.settings) this.adopt(frame);
  }

  private adopt(frame: Frame): void {
    for (const [id, value] of settingsIn(frame)) {
      if (id === SETTING.maxStreams) this.maxStreams = value;
      if (id !== SETTING.initialWindow) continue;
      for (const call of this.sending.values()) call.window += value - this.initialWindow;
      this.initialWindow = value;
    }
    this.send({ ...frame, flags: FLAG.acknowledge, payload: NO_BYTES });
  }

  private deliver(frame: Frame): void {
    const { type, flags, stream, payload } = frame;
    if (type === FRAME.data) this.acknowledge(payload.length);
    const call = this.open.get(stream);
    if (!call) return;
    switch (type) {
      case FRAME.window:
        call.window += read31(payload);
        return;
      case FRAME.reset:
        this.sending.delete(stream);
        this.open.delete(stream);
        call.reject(new CallError("it abandoned the call"));
        return;
      case FRAME.data:
        call.received.push(contentOf(frame));
        if (call.onMessage) passOnMessages(call, call.onMessage);
        if (flags & FLAG.endStream) this.finish(stream, call);
        return;
      case FRAME.headers:
        call.headers = contentOf(frame);
        call.ended = (flags & FLAG.endStream) !== 0;
        break;
      case FRAME.continuation:
        call.headers = Buffer.concat([call.headers, payload]);
        break;
      default:
        return;
    }
    if (call.ended && flags & FLAG.endHeaders) this.finish(stream, call);
  }

  private acknowledge(bytes: number): void {
    this.unacknowledgedBytes += bytes;
    if (this.unacknowledgedBytes < LARGEST_WINDOW / 2) return;
    this.send(windowFrame(0, this.unacknowledgedBytes));
    this.unacknowledgedBytes = 0;
  }

  private finish(stream: number, call: Call): void {
    this.open.delete(stream);
    // It was answered before it was all sent, and the server would hold the stream open for the rest.
    if (this.sending.delete(stream)) this.send({ type: FRAME.reset, flags: 0, stream, payload: Buffer.alloc(4) });
    if (call.onMessage) return;
    // A whole answer is worth having whatever the status after it: it may describe an object that now exists.
    const message = unframe(Buffer.concat(call.received.splice(0)));
    if (message) call.resolve(message);
    else errorFromHeaders(call.headers).then(call.reject, call.reject);
  }

  /** Fails every call but those on streams up to `last`, and all later ones. */
  private refuseAfter(last: number, reason: string): void {
    this.failure ??= reason;
    const failure = new CallError(this.failure);
    for (const call of this.waiting.splice(0)) call.reject(failure);
    for (const [stream, call] of this.open) {
      if (stream <= last) continue;
      this.open.delete(stream);
      this.sending.delete(stream);
      call.reject(failure);
    }
  }
}

function passOnMessages(call: Call, onMessage: (message: Uint8Array) => void): void {
  let pending = Buffer.concat(call.received);
  for (let message = unframe(pending); message; message = unframe(pending)) {
    pending = pending.subarray(PREFIX_BYTES + message.length);
    onMessage(message);
  }
  call.received = [pending];
}
