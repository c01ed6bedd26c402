import { KeyObject, webcrypto } from "node:crypto";

/** Both in PEM. */
export interface Credentials {
  readonly key: string;
  readonly cert: string;
}

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const MINUTE = 60_000;
const YEAR = 365 * 24 * 60 * MINUTE;

/** A self-signed certificate for one end of one plugin connection. The other end trusts it alone. */
export async function newCredentials(): Promise<Credentials> {
  const x509 = await import("@peculiar/x509");
  const { digitalSignature, keyCertSign } = x509.KeyUsageFlags;
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    name: "CN=localhost",
    keys,
    signingAlgorithm: ALGORITHM,
    notBefore: new Date(Date.now() - MINUTE),
    notAfter: new Date(Date.now() + YEAR),
    extensions: [
      new x509.BasicConstraintsExtension(true, undefined, true),
      new x509.KeyUsagesExtension(digitalSignature | keyCertSign, true),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth, x509.ExtendedKeyUsage.clientAuth]),
      new x509.SubjectAlternativeNameExtension([{ type: "dns", value: "localhost" }]),
    ],
  });
  return {
    key: KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" }).toString(),
    cert: certificate.toString("pem"),
  };
}
