import type { Protocol } from "./methods.js";

export interface Endpoint {
  readonly protocol: Protocol;
  readonly network: "unix" | "tcp";
  readonly address: string;
  /** DER, when the plugin speaks TLS. */
  readonly certificate?: Buffer | undefined;
}

/** Older plugins put other, shorter things in the certificate's field. */
const SHORTEST_CERTIFICATE = 50;

/** Reads the line that a plugin prints once it listens, such as `1|6|unix|/tmp/socket|grpc|`. */
export function parseHandshake(line: string): Endpoint {
  const [core, version, network, address, transport, certificate = ""] = line.trim().split("|");
  if (core !== "1" || !address || (network !== "unix" && network !== "tcp")) {
    throw new Error(`it printed ${JSON.stringify(line.slice(0, 200))} in place of a plugin handshake`);
  }
  const protocol = Number(version);
  if ((protocol !== 5 && protocol !== 6) || transport !== "grpc") {
    throw new Error(`it speaks plugin protocol ${version}, and Groundplan speaks 5 and 6; use another version of it`);
  }
  return {
    protocol,
    network,
    address,
    certificate: certificate.length > SHORTEST_CERTIFICATE ? Buffer.from(certificate, "base64") : undefined,
  };
}
