import { STATUS_CODES } from "node:http";
import pRetry, { AbortError } from "p-retry";
import type { Dispatcher } from "undici";
import { errorCode } from "../../diagnostics/thrown.js";
import { createDispatcher } from "./network.js";
import type { Settings } from "./settings.js";

const MOST_REDIRECTS = 10;
const RESERVED_HEADERS = ["content-type", "content-md5"];

export interface HttpRequest {
  readonly method: string;
  readonly url: URL;
  readonly body?: Uint8Array | undefined;
  readonly headers?: readonly (readonly [string, string])[];
}

export interface HttpResponse {
  readonly status: number;
  readonly body: Buffer;
}

export function unexpectedStatus({ method }: HttpRequest, status: number): Error {
  const hint = status === 401 || status === 403 ? ". Check the backend's username and password" : "";
  return new Error(`The server answered ${method} with ${status} ${STATUS_CODES[status] ?? ""}`.trim() + hint);
}

/** The http backend's requests, with its credentials, TLS settings and retries. */
export class HttpClient {
  private readonly dispatcher: Dispatcher;
  private readonly headers: [string, string][];
  private readonly backoff: { retries: number; minTimeout: number; maxTimeout: number };

  constructor(settings: Settings) {
    const cert = settings.string("client_certificate_pem", "TF_HTTP_CLIENT_CERTIFICATE_PEM");
    const key = settings.string("client_private_key_pem", "TF_HTTP_CLIENT_PRIVATE_KEY_PEM");
    if (!cert !== !key) settings.refuse('Set both "client_certificate_pem" and "client_private_key_pem", or neither.');
    const ca = settings.string("client_ca_certificate_pem", "TF_HTTP_CLIENT_CA_CERTIFICATE_PEM");
    this.headers = headersOf(settings);
    this.backoff = {
      retries: settings.count("retry_max", "TF_HTTP_RETRY_MAX") ?? 2,
      minTimeout: 1000 * (settings.count("retry_wait_min", "TF_HTTP_RETRY_WAIT_MIN") ?? 1),
      maxTimeout: 1000 * (settings.count("retry_wait_max", "TF_HTTP_RETRY_WAIT_MAX") ?? 30),
    };
    const rejectUnauthorized = !settings.flag("skip_cert_verification");
    this.dispatcher = createDispatcher(settings, { cert, key, ca, rejectUnauthorized });
  }

  /** `attempt` may send several requests. It is run again as a whole when one of them fails for a passing reason. */
  retrying<T>(attempt: () => Promise<T>): Promise<T> {
    return pRetry(attempt, this.backoff);
  }

  /** Throws if the server cannot be reached or is in trouble. */
  async send(request: HttpRequest): Promise<HttpResponse> {
    let url = request.url;
    for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
      const { statusCode: status, headers, body } = await this.exchange(request, url);
      const bytes = Buffer.from(await body.arrayBuffer());
      if (status === 429 || (status >= 500 && status !== 501)) throw unexpectedStatus(request, status);
      // Other redirects turn a write into a GET, whose success would pass for the write's.
      const isFollowed =
        status === 307 || status === 308 || (request.method === "GET" && status >= 301 && status <= 303);
      if (!isFollowed || typeof headers.location !== "string") return { status, body: bytes };
      url = new URL(headers.location, url);
    }
    throw new AbortError("The server redirects without end");
  }

  close(): Promise<void> {
    return this.dispatcher.destroy();
  }

  private async exchange(request: HttpRequest, url: URL): Promise<Dispatcher.ResponseData> {
    const own = url.origin === request.url.origin ? this.ownHeaders(request.url) : [];
    try {
      return await this.dispatcher.request({
        origin: url.origin,
        path: url.pathname + url.search,
        method: request.method,
        headers: [...own, ...(request.headers ?? [])].flat(),
        body: request.body,
      });
    } catch (cause) {
      const isLasting = cause instanceof Error && /CERT|INVALID_ARG|VERIFY/.test(String(errorCode(cause)));
      throw isLasting ? new AbortError(cause) : cause;
    }
  }

  private ownHeaders({ username, password }: URL): [string, string][] {
    if (username === "" || this.headers.some(([name]) => name === "authorization")) return this.headers;
    return [...this.headers, basicAuthorization(decodeURIComponent(username), decodeURIComponent(password))];
  }
}

function basicAuthorization(username: string, password: string): [string, string] {
  return ["authorization", `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`];
}

function headersOf(settings: Settings): [string, string][] {
  const headers = settings.map("headers").map(([name, value]): [string, string] => [name.toLowerCase(), value]);
  const username = settings.string("username", "TF_HTTP_USERNAME");
  for (const [name, value] of headers) {
    if (!/^[\w-]+$/.test(name) || !/^[\t -~]+$/.test(value)) {
      settings.refuse(`The header ${JSON.stringify(name)} needs a plain name and a value of printable ASCII.`);
    }
    if (RESERVED_HEADERS.includes(name) || (name === "authorization" && username !== undefined)) {
      settings.refuse(`The backend sets the header "${name}" itself.`);
    }
  }
  if (username === undefined) return headers;
  return [...headers, basicAuthorization(username, settings.string("password", "TF_HTTP_PASSWORD") ?? "")];
}
