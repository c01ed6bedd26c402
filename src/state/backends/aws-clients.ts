import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { S3ClientConfig } from "@aws-sdk/client-s3";
import { loadSharedConfigFiles } from "@smithy/core/config";
import { buildQueryString, type HttpRequest, HttpResponse } from "@smithy/core/protocols";
import type { Dispatcher } from "undici";
import type { BackendOptions } from "../backend.js";
import { credentialsFor, type SharedFiles } from "./aws-credentials.js";
import { createDispatcher } from "./network.js";
import type { Settings } from "./settings.js";

type Service = "s3" | "dynamodb" | "sts" | "sso";

/** What every client of the SDK is built from. All of it is given, so that the SDK looks up none in this process. */
export interface ClientConfig {
  readonly region: string;
  readonly endpoint: string | undefined;
  readonly ignoreConfiguredEndpointUrls: true;
  readonly maxAttempts: number;
  readonly retryMode: string;
  readonly useFipsEndpoint: boolean;
  readonly useDualstackEndpoint: boolean;
  readonly requestHandler: { handle(request: HttpRequest): Promise<{ response: HttpResponse }> };
}

export interface Aws {
  configFor(service: Service): ClientConfig & Pick<S3ClientConfig, "credentials">;
  close(): Promise<void>;
}

export async function connectToAws(settings: Settings, options: BackendOptions): Promise<Aws> {
  // The AWS SDK is pinned to a release that supports Node 20, so its notice about later ones is noise.
  // biome-ignore lint/style/noProcessEnv: the SDK has no other switch for it
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
  const region = settings.required("region", "AWS_REGION", "AWS_DEFAULT_REGION");
  const pathOf = pathResolver(options);
  const files = sharedFiles(settings, pathOf);
  const profileEndpoint = await profileEndpoints(settings, files);
  const bundle = settings.string("custom_ca_bundle", "AWS_CA_BUNDLE");
  const dispatcher = createDispatcher(settings, {
    ca: bundle === undefined ? undefined : readFileSync(pathOf(bundle)),
    rejectUnauthorized: !settings.flag("insecure"),
  });
  const unsigned = (service: Service): ClientConfig => ({
    region: (service === "sts" ? settings.string("sts_region") : undefined) ?? region,
    endpoint: endpointOf(settings, service) ?? profileEndpoint(service),
    ignoreConfiguredEndpointUrls: true,
    maxAttempts: (settings.count("max_retries") ?? 5) + 1,
    retryMode: settings.string("retry_mode", "AWS_RETRY_MODE") ?? "standard",
    useFipsEndpoint: settings.flag("use_fips_endpoint", "AWS_USE_FIPS_ENDPOINT") ?? false,
    useDualstackEndpoint: settings.flag("use_dualstack_endpoint", "AWS_USE_DUALSTACK_ENDPOINT") ?? false,
    requestHandler: { handle: (request) => send(dispatcher, request) },
  });
  const credentials = credentialsFor({ settings, files, pathOf, sts: unsigned("sts") });
  return { configFor: (service) => ({ ...unsigned(service), credentials }), close: () => dispatcher.destroy() };
}

function pathResolver({ directory, environment }: BackendOptions): (path: string) => string {
  const home = environment.HOME ?? environment.USERPROFILE ?? homedir();
  return (path) => resolve(directory, path.startsWith("~/") ? join(home, path.slice(2)) : path);
}

/** Later files win, so they come first. */
function sharedFiles(settings: Settings, pathOf: (path: string) => string): SharedFiles[] {
  const listed = (name: string, fallback: string): string[] =>
    (settings.list(name).length > 0 ? settings.list(name).reverse() : [fallback]).map(pathOf);
  const credentials = settings.string("shared_credentials_file", "AWS_SHARED_CREDENTIALS_FILE") ?? "~/.aws/credentials";
  const config = settings.variable("AWS_CONFIG_FILE", "AWS_SHARED_CONFIG_FILE") ?? "~/.aws/config";
  return listed("shared_config_files", config).flatMap((configFilepath) =>
    listed("shared_credentials_files", credentials).map((filepath) => ({
      filepath,
      configFilepath,
      ignoreCache: true,
    })),
  );
}

function endpointOf(settings: Settings, service: Service): string | undefined {
  const upper = service.toUpperCase();
  const variables = [`AWS_ENDPOINT_URL_${upper}`, `AWS_${upper}_ENDPOINT`, "AWS_ENDPOINT_URL"];
  const address =
    settings.nested("endpoints")?.string(service) ??
    settings.string(service === "s3" ? "endpoint" : `${service}_endpoint`, ...variables);
  if (address === undefined) return undefined;
  return settings.url(`endpoints.${service}`, address.includes("://") ? address : `https://${address}`).href;
}

async function profileEndpoints(
  settings: Settings,
  files: readonly SharedFiles[],
): Promise<(service: Service) => string | undefined> {
  const name = settings.string("profile", "AWS_PROFILE") ?? "default";
  const configs = (await Promise.all(files.map(loadSharedConfigFiles))).map((loaded) => loaded.configFile);
  const config = configs.find((sections) => sections[name]);
  const profile = config?.[name];
  return (service) => config?.[`services.${profile?.services}`]?.[`${service}.endpoint_url`] ?? profile?.endpoint_url;
}

/** The SDK's own transport knows no proxies. */
async function send(dispatcher: Dispatcher, request: HttpRequest): Promise<{ response: HttpResponse }> {
  const { protocol, hostname, port, path, method, headers, body } = request;
  const query = buildQueryString(request.query ?? {});
  try {
    const answer = await dispatcher.request({
      origin: `${protocol}//${hostname}${port ? `:${port}` : ""}`,
      path: query ? `${path}?${query}` : path,
      method,
      headers,
      body,
    });
    const fields = Object.entries(answer.headers).map(([name, value]) => [name, String(value)]);
    const { statusCode } = answer;
    return { response: new HttpResponse({ statusCode, headers: Object.fromEntries(fields), body: answer.body }) };
  } catch (cause) {
    // The SDK retries by name, and does not know undici's names for a broken or silent connection.
    if (cause instanceof Error && /^Socket|Timeout/.test(cause.name)) cause.name = "TimeoutError";
    throw cause;
  }
}
