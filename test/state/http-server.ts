import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** One state behind the protocol of the http backend, until the current test ends. */
export class StateServer {
  state: Buffer | undefined;
  lock: string | undefined;
  readonly requests: IncomingMessage[] = [];
  /** Returns true if it has dealt with the request. `handle` does what the server would, but sends no answer. */
  intercept?: (request: IncomingMessage, response: ServerResponse, handle: () => void) => boolean;
  url = "";

  static async start(): Promise<StateServer> {
    const fake = new StateServer();
    const server = createServer(async (request, response) => {
      const body = await buffer(request).catch(() => undefined);
      if (!body) return;
      fake.requests.push(request);
      if (fake.intercept?.(request, response, () => fake.answer(request, body))) return;
      const [status, text] = fake.answer(request, body);
      response.writeHead(status).end(text);
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => void server.close().closeAllConnections());
    fake.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/state`;
    return fake;
  }

  get config() {
    return { address: this.url, lock_address: this.url, unlock_address: this.url, retry_wait_min: 0 };
  }

  private answer({ method, url }: IncomingMessage, body: Buffer): [number, (string | Buffer)?] {
    const holder = this.lock && JSON.parse(this.lock).ID;
    if (method === "GET") return this.state ? [200, this.state] : [404];
    if (method === "POST") {
      if (holder && new URL(url, this.url).searchParams.get("ID") !== holder) return [409];
      this.state = body;
      return [200];
    }
    if (holder && (method === "LOCK" || JSON.parse(body.toString()).ID !== holder)) return [423, this.lock];
    this.lock = method === "LOCK" ? body.toString() : undefined;
    return [200];
  }
}
