import {
  createCredentialChain,
  fromHttp,
  fromIni,
  fromInstanceMetadata,
  fromTemporaryCredentials,
  fromTokenFile,
  fromWebToken,
} from "@aws-sdk/credential-providers";
import { CredentialsProviderError } from "@smithy/core/config";
import type { ClientConfig } from "./aws-clients.js";
import type { Settings } from "./settings.js";

type Credentials = ReturnType<typeof fromIni>;

export interface SharedFiles {
  readonly filepath: string;
  readonly configFilepath: string;
  readonly ignoreCache: boolean;
}

interface Sources {
  readonly settings: Settings;
  readonly files: readonly SharedFiles[];
  readonly sts: ClientConfig;
  pathOf(path: string): string;
}

const SECONDS_IN: Readonly<Record<string, number>> = { h: 3600, m: 60, s: 1 };

/** The SDK's providers in the peers' order, each fed from the backend's arguments and its environment. */
export function credentialsFor(sources: Sources): Credentials {
  const { settings, sts } = sources;
  const masterCredentials = ownCredentials(sources);
  const params = roleParameters(settings);
  return params ? fromTemporaryCredentials({ masterCredentials, params, clientConfig: sts }) : masterCredentials;
}

function ownCredentials(sources: Sources): Credentials {
  const { settings } = sources;
  const web = settings.nested("assume_role_with_web_identity");
  if (web) return webIdentity(sources, web);
  if (!settings.string("access_key") !== !settings.string("secret_key")) {
    settings.refuse('Set both "access_key" and "secret_key", or neither.');
  }
  const given = fixed(settings.string("access_key"), settings.string("secret_key"), settings.string("token"));
  if (given) return given;
  if (settings.string("profile") !== undefined) return ambientCredentials(sources);
  const inherited = fixed(
    settings.variable("AWS_ACCESS_KEY_ID"),
    settings.variable("AWS_SECRET_ACCESS_KEY"),
    settings.variable("AWS_SESSION_TOKEN"),
  );
  if (inherited) return inherited;
  return settings.variable("AWS_WEB_IDENTITY_TOKEN_FILE")
    ? webIdentity(sources, undefined)
    : ambientCredentials(sources);
}

function fixed(accessKeyId?: string, secretAccessKey?: string, sessionToken?: string): Credentials | undefined {
  return accessKeyId && secretAccessKey ? async () => ({ accessKeyId, secretAccessKey, sessionToken }) : undefined;
}

/** A profile, which may use SSO, a process or a role; then the container's or the instance's role. */
function ambientCredentials({ settings, files, sts }: Sources): Credentials {
  const profile = settings.string("profile", "AWS_PROFILE") ?? "default";
  // The SDK hands these to the SSO client too, which has an endpoint and a region of its own.
  const clientConfig = { requestHandler: sts.requestHandler };
  const roleAssumer = (source: Awaited<ReturnType<Credentials>>, params: RoleParameters): ReturnType<Credentials> =>
    fromTemporaryCredentials({ masterCredentials: source, params, clientConfig: sts })();
  return createCredentialChain(
    ...files.map((pair) => fromIni({ ...pair, profile, clientConfig, roleAssumer })),
    ...hostCredentials(settings),
    async () => {
      const message = `Found no AWS credentials in the backend's arguments, the environment or the profile "${profile}"`;
      throw new CredentialsProviderError(message, { tryNextLink: false });
    },
  );
}

function hostCredentials(settings: Settings): Credentials[] {
  const container = {
    awsContainerCredentialsRelativeUri: settings.variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"),
    awsContainerCredentialsFullUri: settings.variable("AWS_CONTAINER_CREDENTIALS_FULL_URI"),
    awsContainerAuthorizationToken: settings.variable("AWS_CONTAINER_AUTHORIZATION_TOKEN"),
    awsContainerAuthorizationTokenFile: settings.variable("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"),
  };
  if (container.awsContainerCredentialsRelativeUri || container.awsContainerCredentialsFullUri)
    return [fromHttp(container)];
  if (settings.flag("skip_metadata_api_check", "AWS_EC2_METADATA_DISABLED")) return [];
  for (const name of ["ec2_metadata_service_endpoint", "ec2_metadata_service_endpoint_mode"]) {
    if (settings.string(name) === undefined) continue;
    settings.refuse(`Groundplan does not support "${name}". Set AWS_${name.toUpperCase()} in the environment instead.`);
  }
  return [fromInstanceMetadata({ timeout: 1000, maxRetries: 1 })];
}

function webIdentity({ settings, pathOf, sts }: Sources, web: Settings | undefined): Credentials {
  const role = {
    roleArn: (web ?? settings).required(web ? "role_arn" : "assume_role_with_web_identity", "AWS_ROLE_ARN"),
    roleSessionName: web?.string("session_name") ?? settings.variable("AWS_ROLE_SESSION_NAME") ?? "groundplan",
    policy: web?.string("policy"),
    policyArns: unlessEmpty(web?.list("policy_arns").map((arn) => ({ arn })) ?? []),
    durationSeconds: web && durationOf(web),
    clientConfig: sts,
  };
  const webIdentityToken = web?.string("web_identity_token");
  if (webIdentityToken !== undefined) return fromWebToken({ ...role, webIdentityToken });
  const file = (web ?? settings).required("web_identity_token_file", "AWS_WEB_IDENTITY_TOKEN_FILE");
  return fromTokenFile({ ...role, webIdentityTokenFile: pathOf(file) });
}

type RoleParameters = Parameters<typeof fromTemporaryCredentials>[0]["params"];

function roleParameters(settings: Settings): RoleParameters | undefined {
  const nested = settings.nested("assume_role");
  if (!nested && settings.string("role_arn") === undefined) return undefined;
  // The older, top-level arguments have the same names, some of them with a prefix.
  const role = nested ?? settings;
  const prefix = nested ? "" : "assume_role_";
  return {
    RoleArn: role.required("role_arn"),
    RoleSessionName: role.string("session_name") ?? "groundplan",
    ExternalId: role.string("external_id"),
    SourceIdentity: role.string("source_identity"),
    DurationSeconds: nested ? durationOf(nested) : settings.count("assume_role_duration_seconds"),
    Policy: role.string(`${prefix}policy`),
    PolicyArns: unlessEmpty(role.list(`${prefix}policy_arns`).map((arn) => ({ arn }))),
    Tags: unlessEmpty(role.map(`${prefix}tags`).map(([Key, Value]) => ({ Key, Value }))),
    TransitiveTagKeys: unlessEmpty(role.list(`${prefix}transitive_tag_keys`)),
  };
}

function unlessEmpty<T>(items: T[]): T[] | undefined {
  return items.length > 0 ? items : undefined;
}

function durationOf(role: Settings): number | undefined {
  const text = role.string("duration");
  if (text === undefined) return undefined;
  if (!/^(\d+(\.\d+)?[hms])+$/.test(text))
    role.refuse('"duration" must be hours, minutes and seconds, such as "1h30m".');
  const parts = Array.from(
    text.matchAll(/([\d.]+)(\w)/g),
    ([, count, unit = "s"]) => Number(count) * (SECONDS_IN[unit] ?? 1),
  );
  return Math.round(parts.reduce((sum, seconds) => sum + seconds));
}
