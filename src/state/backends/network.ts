import type { ConnectionOptions } from "node:tls";
import { type Dispatcher, EnvHttpProxyAgent } from "undici";
import { SILENCE_LIMIT_MS } from "./remote.js";
import type { Settings } from "./settings.js";

export function createDispatcher(settings: Settings, tls: ConnectionOptions): Dispatcher {
  const proxy = (name: string): string => {
    const address = settings.string(name, name.toUpperCase(), name) ?? "";
    return address === "" || address.includes("://") ? address : `http://${address}`;
  };
  return new EnvHttpProxyAgent({
    httpProxy: proxy("http_proxy"),
    httpsProxy: proxy("https_proxy"),
    noProxy: excludedHosts(settings.string("no_proxy", "NO_PROXY", "no_proxy") ?? ""),
    proxyTunnel: false,
    connect: tls,
    requestTls: tls,
    headersTimeout: SILENCE_LIMIT_MS,
    bodyTimeout: SILENCE_LIMIT_MS,
  });
}

/** The peers never send loopback requests through a proxy. */
function excludedHosts(list: string): string {
  return list === "*" ? list : `localhost,127.0.0.1,[::1],${list}`;
}
